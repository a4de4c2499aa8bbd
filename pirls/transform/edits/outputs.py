"""Replaces a program's outputs, or adds to them."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from pirls.analysis.sharing import Sharing
from pirls.dialects.roles import FETCH, given_name, named_value, role_of
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.transform.editor import Editor


class Output(NamedTuple):
    name: str | None  # None is the name that the value has as an output, or else a new one
    value: Value
    fetch: Operation | None = None  # the output by which it was named


def set_outputs(editor: Editor, outputs: Sequence[Output], *, replace: bool) -> list[str]:
    """Returns the outputs' names. The ops that only the old outputs needed stay."""
    old = [op for op in editor.program.block.ops if role_of(op) == "output"]
    names = _names(editor, outputs, old, replace)
    sharing = Sharing(editor.program, editor.table)
    is_fleeting = [not each.fetch and changes_later(each.value, sharing) for each in outputs]
    for op in old if replace else ():
        editor.erase(op)
    for (_, value, _), name, must_copy in zip(outputs, names, is_fleeting, strict=True):
        if not replace and (kept := editor.named("output").get(name)) and named_value(kept) is value:
            continue
        if must_copy:
            value = editor.insert("assign", [value], after=value.op).results[0]
        # The predictor gives what is fetched the output's name, and a tensor has only one.
        elif role_of(value.op) or any(role_of(user) == "output" for user in value.uses):
            value = editor.insert("assign", [value], after=editor.program.block.ops[-1]).results[0]
        editor.insert(FETCH, [value], {"name": name})
    return names


def _names(editor: Editor, outputs: Sequence[Output], old: Sequence[Operation], replace: bool) -> list[str]:
    """A new name is none that the program had, so that no name comes to mean something else."""
    asked = {each.name for each in outputs}
    taken = {*asked, *map(given_name, editor.program.block.ops)}
    fresh = (free for number in count() if (free := f"fetch_name_{number}") not in taken)
    names: list[str] = []
    for name, value, fetch in outputs:
        if name is None:
            own = [given_name(op) for op in ([fetch] if fetch else old) if named_value(op) is value]
            name = next((n for n in own if not replace or n not in (*asked, *names)), None) or next(fresh)
        names.append(name)
    return names


def changes_later(value: Value, sharing: Sharing) -> bool:
    """A loop may keep its variables in the tensors that it starts from."""
    place = position_of(value.op)[:2]
    is_overwritten = any(position_of(op)[:2] > place for op in sharing.writers_of(value))
    return is_overwritten or any(user.name == "pd_op.while" for user in value.uses)
