"""Drops what lowering left unused, such as the constants that became attributes."""

from collections.abc import Sequence

from pirls.targets.legacy.model import LegacyBlock, LegacyOp, Variable


def _read_by(op: LegacyOp) -> list[Variable]:
    return [variable for slot in op.inputs.values() for variable in slot]


def _written_by(op: LegacyOp) -> list[Variable]:
    return [variable for slot in op.outputs.values() for variable in slot]


def tidy(blocks: Sequence[LegacyBlock]) -> None:
    """A variable may be written several times, so an op stays if anything at all reads what it writes."""
    writers: dict[Variable, list[LegacyOp]] = {}
    ops = [op for block in blocks for op in block.ops]
    for op in ops:
        for variable in _written_by(op):
            writers.setdefault(variable, []).append(op)
    waiting = [op for op in ops if op.type in ("feed", "fetch") or "sub_block" in op.attributes]
    needed = set(waiting)
    while waiting:
        for variable in _read_by(waiting.pop()):
            fresh = [op for op in writers.pop(variable, ()) if op not in needed]
            needed.update(fresh)
            waiting += fresh
    used = {variable for op in needed for variable in (*_read_by(op), *_written_by(op))}
    for block in blocks:
        block.ops = [op for op in block.ops if op in needed]
        block.variables = [v for v in block.variables if v in used or v.is_parameter]
        block.ops.sort(key=lambda op: op.type == "fetch")
