"""Turns in-place ops into plain ones, whose results the later users then take.

An op stays in place if its write could be seen in another way. No `.pdmodel` can hold it then.
"""

from collections.abc import Iterable, Iterator

from pirls.analysis.sharing import aliases_of, origins_of
from pirls.dialects.effects import SHAPE_OPS, in_place_pairs, written_by
from pirls.dialects.roles import role_of
from pirls.ir.editing import is_available, position_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor
from pirls.transform.editor import Editor

_IF, _WHILE = "pd_op.if", "pd_op.while"
# These do not read what they overwrite, which is their last operand.
_FILLING = {"pd_op.assign_value_": "assign_value", "pd_op.assign_out_": "assign", "pd_op.full_": "full"}


def overwritten_tensors(op: Operation) -> list[Value]:
    """Tensor arrays are left out: they change in place in the legacy format too."""
    return [value for value in written_by(op) if isinstance(value.type, DenseTensor)]


def take_out_of_place(editor: Editor, ops: Iterable[Operation]) -> None:
    for op in [*ops]:
        written, signature = overwritten_tensors(op), editor.table.signature(op.name)
        if len(written) != 1 or not signature or len(pairs := in_place_pairs(signature)) != 1:
            continue
        name = f"pd_op.{_FILLING[op.name]}" if op.name in _FILLING else op.name[:-1]
        if editor.table.signature(name) and not why_in_place(op):
            editor.rewiring.recast(op, name, op.operands[:-1] if op.name in _FILLING else op.operands)
            _supersede(editor, written[0], op.results[pairs[0][0]])


def why_in_place(op: Operation) -> str | None:
    """What would see the op's write, besides the later users of the same value."""
    for written in overwritten_tensors(op):
        if any(role_of(value.op) == "parameter" for value in origins_of([written])):
            return "overwrites a parameter, so that each run depends on the last"
        if any(holder.name not in (_IF, _WHILE) for holder in _holders(op, written)):
            return "overwrites a tensor from outside its region"
        for alias in aliases_of([written]):
            for user in alias.uses if op.block and is_available(alias, op.block, op) else ():
                if role_of(user) == "output" and position_of(user) < position_of(op):
                    return "overwrites an output"
                if alias is not written and user.name not in SHAPE_OPS and _sees(user, alias, op):
                    return f"overwrites memory that `{user.name}` then reads through another value"
    return None


def _holders(op: Operation, value: Value) -> Iterator[Operation]:
    """The ops around this one that the value comes from outside of, innermost first."""
    while op.block and op.block is not value.block:
        op = op.block.op
        yield op


def _sees(user: Operation, value: Value, writer: Operation) -> bool:
    """Whether the user may read the value after the writer has run."""
    loops = [holder for holder in _holders(writer, value) if holder.name == _WHILE]
    return position_of(user) > position_of(writer) or any(each in loops for each in _holders(user, value))


def _supersede(editor: Editor, old: Value, new: Value) -> None:
    """A region that overwrites an outer value hands the new one out, and a loop carries it too."""
    op, block, rewiring = new.op, new.block, editor.rewiring
    assert block
    depth = len(place := position_of(op))

    def replace(by: Value, users: list[Operation]) -> None:
        rewiring.replace_all_uses(old, by, {*old.uses} - {*users})

    inside = [user for user in old.uses if position_of(user)[: depth - 1] == place[:-1]]
    replace(new, [user for user in inside if position_of(user)[:depth] > place])
    if old.block is block or not any(_sees(user, old, op) for user in old.uses):
        return
    holder = block.op
    for end in holder.yields():
        rewiring.recast(end, end.name, [*end.operands, new if end.block is block else old])
    if holder.name == _WHILE:
        replace(rewiring.add_argument(block, old), inside)
        rewiring.recast(holder, holder.name, [*holder.operands, old])
    _supersede(editor, old, rewiring.add_result(holder, new))
