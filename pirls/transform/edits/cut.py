"""Cuts a program: turns values into inputs, and erases what the outputs then do not depend on."""

from collections.abc import Iterable, Iterator, Sequence

from pirls.analysis.liveness import needed_ops
from pirls.analysis.sharing import Sharing
from pirls.base.findings import Error
from pirls.dialects.effects import is_in_place
from pirls.dialects.registry import dtype_name
from pirls.dialects.roles import given_name, role_of
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor
from pirls.transform.editor import Editor
from pirls.transform.prune import keep_only


def cut(editor: Editor, keep: Iterable[Operation] = ()) -> list[Operation]:
    """Unlike `prune`, this drops inputs and ops with effects. It returns those that ran only for effect."""
    sharing = Sharing(editor.program, editor.table)
    ops = [*editor.program.walk()]

    def writers_before(op: Operation) -> Iterator[Operation]:
        """Within a loop any write may come first, and a write to a parameter is there at the next run."""
        for value in filter(None, op.operands):
            for writer in sharing.writers_of(value):
                if role_of(value.op) == "parameter" or position_of(writer)[:2] <= position_of(op)[:2]:
                    yield writer

    needed = needed_ops([*(op for op in ops if role_of(op) == "output"), *keep], writers_before)
    keep_only(editor, needed)
    return [op for op in ops if op not in needed and _is_for_effect(op)]


def _is_for_effect(op: Operation) -> bool:
    is_plumbing = op.name.startswith("cf.") or is_in_place(op.name)
    return not is_plumbing and (not op.results or op.name == "pd_op.print")


def add_inputs(editor: Editor, values: Sequence[Value]) -> list[Operation]:
    """The new inputs, under provisional names: the one that is wanted may be free only once others go."""
    ops = editor.program.block.ops
    first = next((op for op in ops if role_of(op) not in ("input", "parameter")), None)
    prefix = max(map(given_name, ops), key=len)
    types = [*map(editor.type_of, values)]
    inputs = []
    for number, (value, type) in enumerate(zip(values, types, strict=True)):
        if not isinstance(type, DenseTensor):
            raise Error(f"{value.label} is no tensor, so it cannot be an input")
        shape = [max(dim, -1) for dim in type.dims]
        attributes = {"name": f"{prefix}_{number}", "shape": shape, "dtype": dtype_name(type.dtype)}
        inputs.append(editor.insert("data", [], attributes | {"place": "undefined"}, before=first))
        editor.replace_all_uses(value, inputs[-1].results[0])
    return inputs


def entangling_writer(value: Value, sharing: Sharing) -> Operation | None:
    """An op that later overwrites both the value and an older one in use, which an input would part."""

    def is_later(op: Operation) -> bool:
        return position_of(op)[:2] > position_of(value.op)[:2]

    older = (each for each in sharing.group_of(value) if each is not value and not is_later(each.op))
    writer = next(filter(is_later, sharing.writers_of(value)), None)
    return writer if writer and any(is_later(user) for each in older for user in each.uses) else None
