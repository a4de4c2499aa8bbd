"""A program as a `.pdmodel`: it is lowered, tidied and encoded."""

from collections.abc import Sequence
from functools import partial

from pirls.formats.pdmodel.lowering import Conventions, Lowering
from pirls.formats.pdmodel.model import LegacyBlock, LegacyOp, Variable
from pirls.formats.written import Written
from pirls.ir.program import Program

_CONVOLUTIONS = ("conv2d", "depthwise_conv2d", "conv2d_transpose")
_ALWAYS_KEPT = ("feed", "fetch", "lod_array_length", "while", "conditional_block")


def as_pdmodel(conventions: Conventions, program: Program) -> Written:
    lowering = Lowering(program, conventions)
    return Written(program, partial(_encoded, lowering), lowering.refused)


def _encoded(lowering: Lowering) -> bytes:
    from pirls.formats.pdmodel.encoding import encode  # a verdict needs no protobuf

    for block in lowering.blocks:
        _flatten_biases(block)
    _tidy(lowering.blocks)
    return encode(lowering.blocks)


def _flatten_biases(block: LegacyBlock) -> None:
    """Paddle 3 reshapes a convolution's bias to 1xCx1x1. Runtimes fuse only the vector, along axis 1."""
    writers: dict[Variable, LegacyOp] = {}
    for op in block.ops:
        if op.type == "elementwise_add":
            [image], [addend] = op.inputs["X"], op.inputs["Y"]
            convolution, reshape = writers.get(image), writers.get(addend)
            if convolution and convolution.type in _CONVOLUTIONS and reshape and reshape.type == "reshape2":
                bias, channels = reshape.inputs["X"][0], image.dims[1]
                is_per_channel = bias.dims == (channels,) and addend.dims == (1, channels, 1, 1)
                is_channels_first = convolution.attributes["data_format"][1] == "NCHW"
                if bias.is_parameter and is_per_channel and is_channels_first:
                    op.inputs["Y"], op.attributes["axis"] = [bias], ("int", 1)
        writers |= dict.fromkeys(op.writes(), op)


def _tidy(blocks: Sequence[LegacyBlock]) -> None:
    """Drops what is unused, such as the constants that became attributes.

    A variable may be written several times, so an op stays if anything at all reads what it writes.
    """
    writers: dict[Variable, list[LegacyOp]] = {}
    ops = [op for block in blocks for op in block.ops]
    for op in ops:
        for variable in op.writes():
            writers.setdefault(variable, []).append(op)
    waiting = [op for op in ops if op.type in _ALWAYS_KEPT]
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
