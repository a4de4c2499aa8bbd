"""Shapes what follows a convolution, so that readers fuse what they can, and nothing else."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pirls.targets.legacy.model import LegacyBlock, LegacyOp, Variable
from pirls.targets.legacy.tidying import tidy

_CONVOLUTIONS = ("conv2d", "depthwise_conv2d", "conv2d_transpose")
_FUSED = ("elementwise_add", "elementwise_mul", "batch_norm", "scale", "conv2d")
_Readers = Mapping[Variable, list[LegacyOp]]


def prepare_fusions(blocks: Sequence[LegacyBlock], target: str) -> None:
    for block in blocks:
        _flatten_biases(block)
    tidy(blocks)
    readers: _Readers = defaultdict(list)
    for op in (op for block in blocks for op in block.ops):
        for variable in _inputs(op):
            readers[variable].append(op)
    for block in blocks if target != "openvino" else ():
        for op in [op for op in block.ops if op.type in _CONVOLUTIONS]:
            if any(_is_misread(each, readers) for each in _chain(op, readers)):
                _fence_off(block, op)


def _inputs(op: LegacyOp) -> list[Variable]:
    return [variable for slot in op.inputs.values() for variable in slot]


def _result(op: LegacyOp) -> Variable:
    return next(op.outputs[slot][0] for slot in ("Output", "Y", "Out") if slot in op.outputs)


def _flatten_biases(block: LegacyBlock) -> None:
    """Paddle 3 reshapes a bias to 1xCx1x1. Readers know it as the parameter itself, added along axis 1."""
    writers: dict[Variable, LegacyOp] = {}
    for op in block.ops:
        if op.type == "elementwise_add":
            convolution, reshape = (writers.get(op.inputs[slot][0]) for slot in "XY")
            if convolution and convolution.type in _CONVOLUTIONS and reshape and reshape.type == "reshape2":
                bias, channels = reshape.inputs["X"][0], _result(convolution).dims[1]
                is_per_channel = bias.dims == (channels,) and _result(reshape).dims == (1, channels, 1, 1)
                if (
                    bias.is_parameter
                    and is_per_channel
                    and convolution.attributes["data_format"][1] == "NCHW"
                ):
                    op.inputs["Y"], op.attributes["axis"] = [bias], ("int", 1)
        writers |= {variable: op for slot in op.outputs.values() for variable in slot}


def _chain(op: LegacyOp, readers: _Readers) -> Iterator[LegacyOp]:
    """A convolution, and the ops that may be folded into its weights."""
    seen = set()  # in a loop, an op may feed itself
    while op not in seen:
        yield op
        seen.add(op)
        following = readers[_result(op)]
        if len(following) != 1 or following[0].type not in _FUSED:
            return
        op = following[0]


def _is_misread(op: LegacyOp, readers: _Readers) -> bool:
    """Fusing overwrites parameters that others may share, and takes any added vector for a bias."""
    parameters = [variable for variable in _inputs(op) if variable.is_parameter]
    if any(len(readers[variable]) > 1 for variable in parameters):
        return True
    if op.type in (*_CONVOLUTIONS, "batch_norm"):
        return len(parameters) < len(_inputs(op)) - 1  # it also takes computed weights for stored ones
    if not op.type.startswith("elementwise") or op.attributes["axis"][1] == 1:
        return False
    return any(len(v.dims) != 4 or set(v.dims[2:]) != {1} or v.dims[0] != 1 for v in parameters)


def _fence_off(block: LegacyBlock, op: LegacyOp) -> None:
    """With a `reshape2` that changes nothing."""
    out = _result(op)
    raw, unused = (replace(out, name=f"{out.name}.{suffix}") for suffix in ("unfused", "shape"))
    block.variables += [raw, unused]
    op.outputs["Output"] = [raw]
    fence = LegacyOp(
        "reshape2", {"X": [raw]}, {"Out": [out], "XShape": [unused]}, {"shape": ("ints", [0] * 4)}
    )
    block.ops.insert(block.ops.index(op) + 1, fence)
