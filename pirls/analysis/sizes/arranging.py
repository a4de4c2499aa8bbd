"""The sizes of what rearranges, joins, cuts or makes tensors."""

from collections import Counter
from collections.abc import Collection
from math import ceil

from pirls.analysis.sizes.algebra import Dim, bounds_of, ceiling, exactly_divided, maximum, minimum, product
from pirls.analysis.sizes.demands import LARGEST, Comparison
from pirls.analysis.sizes.elements import demand_within, divided, rounded, subtracted
from pirls.analysis.sizes.reasoning import cancelled
from pirls.analysis.sizes.step import Dims, Sized, Step, Untold, sizes
from pirls.ir.types import Vector


def _replaced(dims: Dims, axis: int, *sizes: Dim) -> tuple[Dim, ...]:
    return (*dims[:axis], *sizes, *dims[axis + 1 :])


@sizes("reshape")
def reshape(step: Step) -> Dims | None:
    old, shape = step.dims(), step.integers("shape")
    if 0 in old or 0 in shape[len(old) :]:
        return None
    new = [old[axis] if size == 0 else step.size(size) for axis, size in enumerate(shape)]
    stated = Counter(size for size in new if size != -1)
    have, wanted = product((Counter(old) - stated).elements()), product((stated - Counter(old)).elements())
    if -1 not in new:
        step.under.equal(have, wanted)
        return new
    if (rest := exactly_divided(have, wanted)) is None:
        have, wanted = cancelled(have, wanted)
        step.under.demand(Comparison(have, "%", wanted))
        rest = have // wanted
    return _replaced(new, new.index(-1), rest)


@sizes("transpose")
def transpose(step: Step) -> Dims:
    return [step.dims()[axis] for axis in step["perm"]]


@sizes("onednn_to_paddle_layout")
def change_of_layout(step: Step) -> Dims | None:
    """Every layout has the batch first. The other dims may move, so they are as declared."""
    declared = getattr(step.op.results[0].type, "dims", ())
    is_told = declared and len(declared) == len(step.dims()) and min(declared[1:], default=0) >= 0
    return (step.dims()[0], *declared[1:]) if is_told else None


@sizes("flatten")
def flatten(step: Step) -> Dims:
    dims = step.dims() or (1,)
    start, stop = (step[name] % len(dims) for name in ("start_axis", "stop_axis"))
    return (*dims[:start], product(dims[start : stop + 1]), *dims[stop + 1 :])


@sizes("squeeze")
def squeeze(step: Step) -> Dims | None:
    """An axis that is named must be 1, since later ops were built for the rank without it."""
    dims, named = step.dims(), step.constants("axis")
    if not dims or not named:
        return _without_ones(step, dims, range(len(dims)))
    dropped = {axis % len(dims) for axis in named if bounds_of(dims[axis])[0] <= 1 and dims[axis] != 0}
    if len(dims) - len(dropped) != len(getattr(step.op.results[0].type, "dims", ())):
        return _without_ones(step, dims, dropped)
    for axis in dropped:
        step.under.equal(dims[axis], 1)
    return [dim for axis, dim in enumerate(dims) if axis not in dropped]


def _without_ones(step: Step, dims: Dims, axes: Collection[int]) -> Dims:
    """Where the rank follows the sizes, no dim has a sure place."""
    kept = [dim for axis, dim in enumerate(dims) if axis not in axes or dim != 1]
    is_sure = all(isinstance(dims[axis], int) or step.under.is_at_least(dims[axis], 2) for axis in axes)
    return kept if is_sure else [step.size(None) for _ in kept]


@sizes("expand")
def expand(step: Step) -> Dims:
    shape = step.integers("shape")
    return _expanded(step, [None if size == -1 else step.size(size) for size in shape])


@sizes("expand_as")
def expand_as(step: Step) -> Dims | None:
    return _expanded(step, [*step.dims(1)]) if step.op.operands[1] else None


def _expanded(step: Step, shape: list[Dim | None]) -> Dims:
    """The first operand's dims, expanded to the shape. A None in it keeps a dim."""
    pairs = [*zip((1,) * (len(shape) - len(step.dims())) + step.dims(), shape, strict=True)]
    for old, new in pairs:
        if new is not None and old not in (1, new):
            step.under.demand(Comparison(old, "==", new), Comparison(old, "==", 1))
    return [old if new is None else new for old, new in pairs]


@sizes("concat")
def concat(step: Step) -> Dims | None:
    parts = step.parts()
    parts = [dims for dims in parts if 0 not in dims] or parts[:1]  # some releases skip an empty one
    if len({*map(len, parts)}) > 1 or not parts[0]:
        return None
    axis = step.axis(len(parts[0]))
    others = step.under.common(*(_replaced(dims, axis, 0) for dims in parts))
    return _replaced(others, axis, sum(dims[axis] for dims in parts))


@sizes("split")
def split(step: Step) -> list[Sized]:
    dims, sections = step.dims(), [*map(step.size, step.integers("sections"))]
    axis, given = step.axis(len(dims)), sum(size for size in sections if size != -1)
    if -1 in sections:
        step.under.demand_at_least(dims[axis], given + 1)
    else:
        step.under.equal(dims[axis], given)
    return [Sized(_replaced(dims, axis, dims[axis] - given if size == -1 else size)) for size in sections]


@sizes("unbind unstack")
def unbind(step: Step) -> list[Sized]:
    dims, type = step.dims(), step.op.results[0].type
    if not isinstance(type, Vector):
        raise Untold
    step.under.equal(dims[step.axis(len(dims))], len(type.elements))
    return [Sized(_replaced(dims, step.axis(len(dims))))] * len(type.elements)


def _place(step: Step, bound: Dim | None, size: Dim) -> Dim | None:
    """A bound, counted from the front and clamped."""
    if bound is None or (isinstance(bound, int) and abs(bound) >= LARGEST):
        return bound and (size if bound > 0 else 0)
    if step.under.is_at_least(bound, 0):
        return minimum(bound, size)
    return maximum(size + bound, 0) if step.under.is_at_least(-1, bound) else None


def _length(step: Step, size: Dim, start: Dim | None, end: Dim | None, stride: Dim | None) -> Dim:
    if isinstance(stride, int) and stride < 0:  # releases agree only on a range that runs to the front
        is_to_front = isinstance(end, int) and end <= -LARGEST
        first = size if start == -1 else _place(step, start + 1, size) if start and start != -1 else None
        return ceiling(first, -stride) if is_to_front and first is not None else step.size(None)
    first, last = _place(step, start, size), _place(step, end, size)
    if first is None or last is None or not stride:
        return step.size(None)
    is_within = start is not None and step.under.is_at_least(start, 0)  # then clamping it changes nothing
    return ceiling(maximum(last - (start if is_within and start is not None else first), 0), stride)


def _part(step: Step, strides: str, dropped: str) -> Dims:
    dims, axes = [*step.dims()], step["axes"]
    gone = {axis % len(dims) for axis in step[dropped] or ()}
    bounds = zip(
        axes,
        step.integers("starts"),
        step.integers("ends"),
        step.integers(strides) or [1] * len(axes),
        strict=False,
    )
    for axis, start, end, stride in bounds:
        if axis % len(dims) not in gone:
            dims[axis] = _length(step, dims[axis], start, end, stride)
        elif start is not None:
            step.under.demand_at_least(dims[axis], maximum(start + 1, -start))
    return [dim for axis, dim in enumerate(dims) if axis not in gone]


@sizes("slice strided_slice")
def cut(step: Step) -> Dims | None:
    is_static = all(
        isinstance(each, int) for each in (*step.dims(), *step.integers("starts"), *step.integers("ends"))
    )
    return None if is_static and "strided" in step.op.name else _part(step, "strides", "decrease_axis")


@sizes("set_value_with_tensor")
def write(step: Step) -> Dims:
    part = () if step["none_axes"] or not step.dims() else _part(step, "steps", "decrease_axes")
    empty = [Comparison(dim, "==", 0) for dim in part]
    for have, wanted in zip(step.dims(1)[::-1], part[::-1], strict=False):
        if have not in (1, wanted):
            step.under.demand(Comparison(have, "==", wanted), Comparison(have, "==", 1), *empty)
    return step.dims()


@sizes("arange")
def arange(step: Step) -> Dims | None:
    bounds = [step.elements(name) for name in ("start", "end", "step")]
    if all(isinstance(each, int | float) for [each] in bounds):
        return None
    [start], [end], [stride] = bounds
    if not isinstance(stride, int | float):
        return [step.size(None)]
    distance = subtracted(end, start) if stride > 0 else subtracted(start, end)
    return [maximum(step.size(rounded(divided(distance, abs(stride)), ceil)), 0)]


@sizes("full_with_tensor")
def filled(step: Step) -> Dims:
    return [*map(step.size, step.integers("shape"))]


@sizes("linspace logspace")
def spaced(step: Step) -> Dims:
    return [*map(step.size, step.integers("number") or step.integers("num"))]


@sizes("topk")
def top(step: Step) -> Dims | None:
    if not (dims := step.dims()):
        return None
    [count], axis = map(step.size, step.integers("k")), step.axis(len(dims))
    step.under.demand_at_least(count, 1)
    step.under.demand_at_least(dims[axis], count)
    return _replaced(dims, axis, count)


@sizes("embedding")
def embedding(step: Step) -> Dims:
    demand_within(step, 0, step.dims(1)[0])
    return (*step.dims(), step.dims(1)[1])


@sizes("gather index_select gather_nd take_along_axis")
def gather(step: Step) -> None:
    if (dims := step.dims()) and (step.op.name != "pd_op.gather_nd" or step.dims(1)[-1:] == (1,)):
        demand_within(step, 1, dims[step.axis(len(dims)) if step.integers("axis") else 0])
