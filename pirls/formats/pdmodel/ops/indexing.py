"""Ops that read or write a part of a tensor, by ranges or by indices."""

from collections.abc import Sequence

from pirls.analysis.sharing import is_overwritten
from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.model import Variable
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.formats.pdmodel.sizes import (
    Size,
    as_attribute,
    as_tensor,
    as_tensors,
    calculated,
    is_known,
    part_of,
    reshaped,
    shape_of,
    sizes_of,
)
from pirls.formats.tensors import END, dims_of
from pirls.ir.operations import Operation, Value

regular("nonzero")
_COUNTING = {f"pd_op.{name}" for name in ("argmax", "argmin", "argsort", "nonzero", "topk")}
_MOVING = {f"pd_op.{name}" for name in ("cast", "flatten", "reshape", "slice", "squeeze", "unsqueeze")}


def _bounds(lowering: Lowering, value: Value | None) -> list[Size]:
    """No axis is longer than int32 holds, so a bound beyond that is as good as the largest."""
    sizes = sizes_of(lowering, value)
    return [max(-END - 1, min(size, END)) if isinstance(size, int) else size for size in sizes]


def _sliced(lowering: Lowering, starts: Sequence[Size], ends: Sequence[Size]) -> dict[str, object]:
    """The parts of a legacy `slice` that hold its bounds."""
    return {
        "StartsTensorList": as_tensors(lowering, starts),
        "EndsTensorList": as_tensors(lowering, ends),
        "starts": as_attribute(starts),
        "ends": as_attribute(ends),
        "infer_flags": [1 if is_known(pair) else -1 for pair in zip(starts, ends, strict=True)],
    }


def _end_of_element(lowering: Lowering, end: Size) -> Size:
    """Exports read `x[i]` as `x[i:i+1]`, so the last element may end at 0."""
    if isinstance(end, int):
        return end or END
    end = as_tensor(lowering, end, "int32")
    is_last = lowering.cast(calculated(lowering, "equal", end, 0, "bool"), "int32")
    return calculated(lowering, "elementwise_add", end, calculated(lowering, "elementwise_mul", is_last, END))


@lowers("slice")
def slice_(lowering: Lowering, op: Operation) -> None:
    starts, ends = (_bounds(lowering, value) for value in op.operands[1:])
    axes, dropped = map(lowering.form(op).axes, ("axes", "decrease_axis"))
    ends = [_end_of_element(lowering, e) if at in dropped else e for at, e in zip(axes, ends, strict=True)]
    bounds = _sliced(lowering, starts, ends)
    lowering.emit(
        "slice", Input=op.operands[0], Out=op.results[0], axes=axes, decrease_axis=dropped, **bounds
    )


def _mirrored(lowering: Lowering, bound: Size) -> Size:
    if isinstance(bound, int):
        return -1 - bound
    last, given = (as_tensor(lowering, each, "int32") for each in (-1, bound))
    return calculated(lowering, "elementwise_sub", last, given)


@lowers("strided_slice")
def strided_slice(lowering: Lowering, op: Operation) -> None:
    """Runtimes agree only on forward steps from a known start to the end. `flip` and `slice` do the rest."""
    form, x, [out] = lowering.form(op), lowering.variable(op.operands[0]), op.results
    starts, ends = (_bounds(lowering, value) for value in op.operands[1:3])
    axes, steps = form.axes("axes"), form.integers("strides")
    if backward := [at for at, step in enumerate(steps) if step < 0]:
        x = lowering.apply("flip", x.dtype, x.dims, X=x, axis=[axes[at] for at in backward])
        for at in backward:
            starts[at], ends[at] = _mirrored(lowering, starts[at]), _mirrored(lowering, ends[at])
    steps = [*map(abs, steps)]
    if {*steps} == {1}:
        lowering.emit("slice", Input=x, Out=out, axes=axes, **_sliced(lowering, starts, ends))
        return
    if {*ends} != {END} or min(as_attribute(starts)) < 0:
        dims = [-1 if axis in axes else dim for axis, dim in enumerate(x.dims)]
        x = lowering.apply("slice", x.dtype, dims, Input=x, axes=axes, **_sliced(lowering, starts, ends))
        starts = [0] * len(axes)
    bounds = _sliced(lowering, starts, [END] * len(axes))
    lowering.emit("strided_slice", Input=x, Out=out, axes=axes, strides=steps, **bounds)


@lowers("set_value_with_tensor")
def set_value(lowering: Lowering, op: Operation) -> None:
    form, (x, values, *bounds) = lowering.form(op), op.operands
    dtype = "int64" if lowering.conventions.keeps_bounds_apart else "int32"
    parts: dict[str, object] = {name: form.axes(name) for name in ("axes", "decrease_axes")}
    for name, value in zip(("starts", "ends", "steps"), bounds, strict=True):
        sizes = _bounds(lowering, value)
        parts[name] = as_attribute(sizes)
        if name != "steps" or not is_known(sizes):
            listed = [lowering.cast(as_tensor(lowering, size, dtype), "int64") for size in sizes]
            parts[f"{name.title()}TensorList"] = listed
    parts |= {"dtype": form.dtype, "none_axes": form["none_axes"]}
    lowering.emit("set_value", Input=x, ValueTensor=values, Out=op.results[0], **parts)


def _may_be_negative(lowering: Lowering, index: Value | None) -> bool:
    if (known := lowering.values.contents_of(index)) and all(n is not None and n >= 0 for n in known):
        return False
    while index and index.op.name in _MOVING and not is_overwritten(index):
        index = index.op.operands[0]
    return not (index and index.op.name in _COUNTING and not is_overwritten(index))


def _indices(lowering: Lowering, op: Operation, axis: int, count: int = 1) -> Variable:
    """Paddle 3 counts a negative index from the end. Other runtimes may fail, or read outside the tensor."""
    index = lowering.variable(op.operands[1])
    index = index if index.dims else reshaped(lowering, index, [1])
    if not _may_be_negative(lowering, op.operands[1]):
        return index
    sizes = part_of(lowering, shape_of(lowering, lowering.variable(op.operands[0])), axis, axis + count)
    is_negative = lowering.cast(calculated(lowering, "less_than", index, 0, "bool"), index.dtype)
    offset = calculated(lowering, "elementwise_mul", is_negative, sizes)
    return calculated(lowering, "elementwise_add", index, offset)


def _listed_indices(lowering: Lowering, op: Operation, axis: int) -> Variable:
    index = _indices(lowering, op, axis)
    return index if len(index.dims) == 1 else reshaped(lowering, index, [-1])


@lowers("gather index_select")
def gather(lowering: Lowering, op: Operation) -> None:
    axis = lowering.form(op).axis()
    index = _listed_indices(lowering, op, axis)
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    is_kept = len(out.dims) == len(x.dims)  # an index without dims drops the axis
    taken = out if is_kept else lowering.new(out.dtype, [*x.dims[:axis], 1, *x.dims[axis + 1 :]])
    lowering.emit("gather", X=x, Index=index, Out=taken, axis=axis)
    if not is_kept:
        lowering.emit("squeeze2", X=taken, Out=out, axes=[axis])


@lowers("gather_nd scatter_nd_add")
def by_coordinates(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, Index=_indices(lowering, op, 0, dims_of(op.operands[1])[-1]))


@lowers("scatter")
def scatter(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, Ids=_listed_indices(lowering, op, 0))


@lowers("take_along_axis")
def take_along_axis(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, Index=_indices(lowering, op, op.plain("axis")))
