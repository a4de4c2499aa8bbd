"""Shapes runs of ops, so that readers fuse what they can, and nothing else."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from pirls.targets.legacy.model import LegacyBlock, LegacyOp, Variable
from pirls.targets.legacy.tidying import tidy

_CONVOLUTIONS = ("conv2d", "depthwise_conv2d", "conv2d_transpose")
_FUSED = ("elementwise_add", "elementwise_mul", "batch_norm", "scale", "conv2d")
_FUSED_ACTIVATIONS = (
    "relu",
    "relu6",
    "leaky_relu",
    "prelu",
    "hard_swish",
    "hard_sigmoid",
    "swish",
    "sigmoid",
    "tanh",
    "abs",
)
_RESULT_SLOTS = ("Output", "Y", "Out")
_Readers = Mapping[Variable, list[LegacyOp]]


def prepare_fusions(blocks: Sequence[LegacyBlock], target: str) -> None:
    for block in blocks:
        _flatten_biases(block)
    tidy(blocks)
    ops = [op for block in blocks for op in block.ops]
    readers: _Readers = defaultdict(list)
    for op in ops:
        for variable in op.reads():
            readers[variable].append(op)
    misread = {op for op in ops if target != "openvino" and _is_folded_wrongly(op, readers)}
    if target == "lite":
        misread.update(each for op in ops for each in _misread_by_lite(op, readers))
        misread.update(_with_unflattened_biases(ops, readers))
    for block in blocks:
        block.ops = [
            each for op in block.ops for each in ([op, _fence(block, op)] if op in misread else [op])
        ]


def _result(op: LegacyOp) -> Variable:
    return next(op.outputs[slot][0] for slot in _RESULT_SLOTS if slot in op.outputs)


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


def _is_folded_wrongly(op: LegacyOp, readers: _Readers) -> bool:
    if op.type == "matmul_v2":  # Paddle 2 folds a `scale` into the weights, whoever else reads them
        is_shared = any(each.is_parameter and len(readers[each]) > 1 for each in op.reads())
        return is_shared and any(each.type == "scale" for each in readers[_result(op)])
    return op.type in _CONVOLUTIONS and any(_is_misread(each, readers) for each in _chain(op, readers))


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


def _misread_by_lite(op: LegacyOp, readers: _Readers) -> Iterator[LegacyOp]:
    """The ops, from this one on, that Paddle Lite must not fuse with the next."""

    def after(each: LegacyOp) -> list[LegacyOp]:
        return readers[_result(each)] if each.outputs.keys() & _RESULT_SLOTS else []

    if op.type in _CONVOLUTIONS:
        *_, last = chain = [*_chain(op, readers)]
        convolutions = [each for each in chain if each.type in _CONVOLUTIONS]
        layers = [each for each in chain if each.type in (*_CONVOLUTIONS, "batch_norm")]
        second_norms = [b for a, b in pairwise(layers) if a.type == b.type == "batch_norm"]
        for first, second in pairwise(chain):
            is_bias_first = second.type == "scale" and not second.attributes["bias_after_scale"][1]
            is_strided = second in convolutions and max(second.attributes["strides"][1]) > 1
            if is_bias_first or is_strided or second in (*convolutions[2:], *second_norms):
                yield first
        # It folds an activation into the convolution, and then a `scale` behind that into the weights.
        activations = (each for each in after(last) if each.type in _FUSED_ACTIVATIONS)
        yield from (each for each in activations if any(third.type == "scale" for third in after(each)))
    elif op.type.startswith(("elementwise", "scale")) and any(each.type == "abs" for each in after(op)):
        yield op
    elif op.type == "pad3d" and any(each.type == "squeeze2" for each in after(op)):
        yield op  # it would become a `pad2d` that takes the rows' amounts for the columns'
    elif op.type in ("reshape2", "transpose2"):
        runs = (
            (op, second, third) for second in after(op) for third in after(second) if third.type == op.type
        )
        yield from (run[1] for run in runs if _is_false_shuffle(*run) or _is_turned_softmax(op, run[1]))


def _with_unflattened_biases(ops: Sequence[LegacyOp], readers: _Readers) -> list[LegacyOp]:
    """Paddle Lite can abort on a model with biases of both shapes, C and 1xCx1x1."""
    by_rank = defaultdict(list)
    for op in (op for op in ops if op.type in _CONVOLUTIONS):
        for add in (each for each in readers[_result(op)] if each.type == "elementwise_add"):
            for bias in (each for each in add.reads() if each.is_parameter):
                by_rank[len(bias.dims)].append(op)
    return by_rank[4] if by_rank[1] else []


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


def _is_turned_softmax(there: LegacyOp, softmax: LegacyOp) -> bool:
    """Paddle Lite drops the transposes, cancelling or not, for its faulty softmax of an inner axis."""
    return (there.type, softmax.type) == ("transpose2", "softmax")


def _fence(block: LegacyBlock, op: LegacyOp) -> LegacyOp:
    """An op that changes nothing and takes over the result, so that no fusion reaches beyond `op`."""
    out = _result(op)
    raw, unused = (replace(out, name=f"{out.name}.{suffix}") for suffix in ("unfused", "shape"))
    op.outputs = {slot: [raw] if each == [out] else each for slot, each in op.outputs.items()}
    block.variables.append(raw)
    if op.type not in (*_CONVOLUTIONS, "matmul_v2") or not out.dims:
        return LegacyOp("assign", {"X": [raw]}, {"Out": [out]}, {})
    block.variables.append(unused)  # Paddle 2 would drop an `assign`
    return LegacyOp(
        "reshape2", {"X": [raw]}, {"Out": [out], "XShape": [unused]}, {"shape": ("ints", [0] * len(out.dims))}
    )
