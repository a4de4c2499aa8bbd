"""Shapes runs of ops, so that readers fuse what they can, and nothing else."""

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
        for variable in op.reads():
            readers[variable].append(op)
    for block in blocks if target != "openvino" else ():
        for op in [op for op in block.ops if op.type in _CONVOLUTIONS]:
            if any(_is_misread(each, readers) for each in _chain(op, readers)):
                _fence_off(block, op, "Output")
    runs = (run for block in blocks for op in block.ops for run in _runs_of_three(op, readers))
    misread = {run[1] for run in runs if _is_false_shuffle(*run) or _is_false_turn(*run)}
    for block in blocks if target == "lite" else ():
        for op in [op for op in block.ops if op in misread]:
            _fence_off(block, op, "Out")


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
        writers |= dict.fromkeys(op.writes(), op)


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
    parameters = [variable for variable in op.reads() if variable.is_parameter]
    if any(len(readers[variable]) > 1 for variable in parameters):
        return True
    if op.type in (*_CONVOLUTIONS, "batch_norm"):
        return len(parameters) < len(op.reads()) - 1  # it also takes computed weights for stored ones
    if not op.type.startswith("elementwise") or op.attributes["axis"][1] == 1:
        return False
    return any(len(v.dims) != 4 or set(v.dims[2:]) != {1} or v.dims[0] != 1 for v in parameters)


def _runs_of_three(op: LegacyOp, readers: _Readers) -> list[tuple[LegacyOp, LegacyOp, LegacyOp]]:
    def after(each: LegacyOp) -> list[LegacyOp]:
        return [reader for out in each.outputs.get("Out", ()) for reader in readers[out]]

    seconds = after(op) if op.type in ("reshape2", "transpose2") else ()
    return [(op, second, third) for second in seconds for third in after(second) if third.type == op.type]


def _is_false_shuffle(split: LegacyOp, swap: LegacyOp, join: LegacyOp) -> bool:
    """Paddle Lite takes any swap of axes 1 and 2 between two reshapes for a shuffle of channels."""
    if (split.type, swap.type) != ("reshape2", "transpose2"):
        return False
    order, image = [*swap.attributes["axis"][1]], split.inputs["X"][0].dims[1:]
    if len(order) < 5 or order[1:3] != [2, 1]:
        return False
    _, groups, size, *plane = _result(split).dims
    is_shuffle = order == [0, 2, 1, 3, 4] and image == (groups * size, *plane) == _result(join).dims[1:]
    return not is_shuffle or min(groups, size, *plane) < 0


def _is_false_turn(there: LegacyOp, softmax: LegacyOp, back: LegacyOp) -> bool:
    """Paddle Lite drops the transposes around a softmax, whether or not the second undoes the first."""
    if (there.type, softmax.type) != ("transpose2", "softmax"):
        return False
    first, second = (op.attributes["axis"][1] for op in (there, back))
    return [first[axis] for axis in second] != sorted(first)


def _fence_off(block: LegacyBlock, op: LegacyOp, slot: str) -> None:
    """With an op that changes nothing, and that no fusion of `op` looks through."""
    out = _result(op)
    raw, unused = (replace(out, name=f"{out.name}.{suffix}") for suffix in ("unfused", "shape"))
    op.outputs[slot] = [raw]
    if op.type in _CONVOLUTIONS:
        shape = {"shape": ("ints", [0] * 4)}
        fence = LegacyOp("reshape2", {"X": [raw]}, {"Out": [out], "XShape": [unused]}, shape)
    else:
        fence = LegacyOp("assign", {"X": [raw]}, {"Out": [out]}, {})
    block.variables += [raw, *fence.outputs.get("XShape", ())]
    block.ops.insert(block.ops.index(op) + 1, fence)
