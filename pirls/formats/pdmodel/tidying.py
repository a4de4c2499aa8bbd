"""Drops what lowering left unused, such as the constants that became attributes."""

from collections.abc import Sequence

from pirls.formats.pdmodel.model import LegacyBlock, LegacyOp, Variable


def tidy(blocks: Sequence[LegacyBlock]) -> None:
    """A variable may be written several times, so an op stays if anything at all reads what it writes."""
    writers: dict[Variable, list[LegacyOp]] = {}
    ops = [op for block in blocks for op in block.ops]
    for op in ops:
        for variable in op.writes():
            writers.setdefault(variable, []).append(op)
    waiting = [
        op for op in ops if op.type in ("feed", "fetch", "lod_array_length") or "sub_block" in op.attributes
    ]
    needed = set(waiting)
    while waiting:
        for variable in waiting.pop().reads():
            fresh = [op for op in writers.pop(variable, ()) if op not in needed]
            needed.update(fresh)
            waiting += fresh
    used = {variable for op in needed for variable in (*op.reads(), *op.writes())}
    for block in blocks:
        block.ops = [op for op in block.ops if op in needed]
        block.variables = [v for v in block.variables if v in used or v.is_parameter]
    inner = [op for op in blocks[0].ops if op.type not in ("feed", "fetch")]
    blocks[0].ops = [*_numbered(ops, "feed"), *inner, *_numbered(ops, "fetch")]
    _connect(blocks, blocks[0])


def _numbered(ops: Sequence[LegacyOp], type: str) -> list[LegacyOp]:
    found = [op for op in ops if op.type == type]
    for column, op in enumerate(found):
        op.attributes["col"] = "int", column
    return found


def _connect(blocks: Sequence[LegacyBlock], block: LegacyBlock) -> None:
    """A branch or a loop lists the outer variables that its block reads and writes."""
    for op in block.ops:
        if "sub_block" in op.attributes:
            inner = blocks[op.attributes["sub_block"][1]]
            _connect(blocks, inner)
            own = {*inner.variables}
            read = [v for each in inner.ops for v in each.reads() if v not in own]
            written = [v for each in inner.ops for v in each.writes() if v not in own]
            op.outputs["Out"] = [*dict.fromkeys(written)]
            if op.type == "while":  # one that never runs leaves its variables as they were
                op.inputs["X"] = [*dict.fromkeys(read + written)]
            else:
                op.inputs["Input"] = [*dict.fromkeys(read)]
