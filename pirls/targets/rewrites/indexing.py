"""Ops that read or write by indices or masks, in terms of commoner ones."""

from pirls.analysis.values import Values
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor, SimpleType
from pirls.targets.rewrites.arranging import broadcast, counted, element_of, parts_of, shape_of, size_of
from pirls.targets.rewriting import Rewriter, rewrites


def _positions(new: Rewriter, x: Value | None) -> Value:
    """Each element's number, in the shape of `x`."""
    return new("reshape", counted(new, size_of(new, new("reshape", x, [-1]), 0)), shape_of(new, x))


def _written(new: Rewriter, x: Value | None, positions: Value, values: Value | None) -> Value:
    """No position may repeat. The values go behind `x`, and each element is then read from its source."""
    flat, spread = (
        new("reshape", each, [-1]) for each in (x, new("expand", values, shape_of(new, positions)))
    )
    size, positions = size_of(new, flat, 0), new("reshape", positions, [-1, 1])
    own, behind = (new("unsqueeze", counted(new, size_of(new, each, 0)), [1]) for each in (flat, spread))
    sources = new("scatter_nd_add", own, positions, new("subtract", new("add", behind, size), positions))
    return new("reshape", new("gather_nd", new("concat", [flat, spread], 0), sources), shape_of(new, x))


def _put(new: Rewriter, x: Value | None, coordinates: Value, values: Value | None, adds: bool) -> Value:
    positions = new("gather_nd", _positions(new, x), coordinates)
    spread = new("expand", values, shape_of(new, positions))
    if adds:
        return new("scatter_nd_add", x, coordinates, spread)
    flat = (new("reshape", each, [-1]) for each in (x, positions, spread))
    return new("reshape", new("scatter", *flat, overwrite=True), shape_of(new, x))


def _coordinates(new: Rewriter, index: Value | None, axis: int) -> Value:
    """For each element of `index`, its own place, except that it gives the place along `axis`."""
    rank, shape = len(dims_of(index)), shape_of(new, index)
    places = [new.cast(index, "int64")] * rank
    for other in range(rank):
        if other != axis:
            numbers = counted(new, size_of(new, index, other))
            places[other] = new("expand", new("reshape", numbers, [-1, *[1] * (rank - other - 1)]), shape)
    return new("stack", places, axis=rank)


@rewrites("take_along_axis index_sample")
def take_along_axis(new: Rewriter, op: Operation) -> Value | None:
    x, index = op.operands
    axis = op.plain("axis") if "axis" in op.attributes else 1
    return new("gather_nd", x, _coordinates(new, index, axis)) if dims_of(index) and axis >= 0 else None


@rewrites("put_along_axis")
def put_along_axis(new: Rewriter, op: Operation) -> Value | None:
    x, index, values = op.operands
    axis, reduce, includes_self = (op.plain(name) for name in ("axis", "reduce", "include_self"))
    is_plain = reduce == "assign" or (reduce == "add" and includes_self)
    if not (is_plain and axis >= 0 and dims_of(index) and dims_of(index) == dims_of(values)):
        return None
    return _put(new, x, _coordinates(new, index, axis), values, reduce == "add")


@rewrites("masked_select")
def masked_select(new: Rewriter, op: Operation) -> Value:
    x, mask = (new("reshape", each, [-1]) for each in broadcast(new, [v for v in op.operands if v]))
    return new("gather_nd", x, new("nonzero", mask))


@rewrites("masked_fill")
def masked_fill(new: Rewriter, op: Operation) -> Value:
    x, mask, value = broadcast(new, [v for v in op.operands if v])
    return new("where", mask, value, x)


@rewrites("index_put")
def index_put(new: Rewriter, op: Operation) -> Value | None:
    x, listed, value = op.operands
    indices, adds = parts_of(listed), op.plain("accumulate")
    kinds, rank = {dtype_of(index) == "bool" for index in indices}, len(dims_of(x))
    if kinds == {False}:
        places = broadcast(new, [new.cast(each, "int64") for each in indices])
        return _put(new, x, new("stack", places, axis=-1), value, adds)
    if len(indices) != 1:
        return None
    [mask], depth = indices, len(dims_of(indices[0]))
    if len(dims_of(value)) > rank - depth and {*dims_of(value)[: len(dims_of(value)) + depth - rank]} != {1}:
        chosen = new("nonzero", mask)  # each has a value of its own
        if adds:
            return _put(new, x, chosen, value, adds)
        return _written(new, x, new("gather_nd", _positions(new, x), chosen), value)
    mask, shape = new("unsqueeze", mask, [*range(depth, rank)]) if depth < rank else mask, shape_of(new, x)
    mask, value = new("expand", mask, shape), new("expand", value, shape)
    return new("where", mask, new("add", x, value) if adds else value, x)


@rewrites("gather")
def gather_by_a_column(new: Rewriter, op: Operation) -> Value | None:
    """Paddle takes indices of two dims only if the second is 1."""
    x, index, _ = op.operands
    return new.again(x, new("reshape", index, [-1])) if dims_of(index)[1:] == (-1,) else None


@rewrites("index_add")
def index_add(new: Rewriter, op: Operation) -> Value | None:
    """Moves the axis to the front. Paddle ignores the slices that no index names."""
    x, index, values = op.operands
    if not (order := [*range(len(dims_of(x)))]):
        return None
    axis = op.plain("axis")
    order[0], order[axis] = order[axis], 0
    x, values = (new("transpose", each, perm=order) if order[0] else each for each in (x, values))
    rows = new("reshape", new.cast(index, "int64"), [-1, 1])
    behind = new("multiply", new.cast(new("less_than", rows, 0), "int64"), size_of(new, x, 0))
    named = new("slice", values, [0], [size_of(new, rows, 0)], axes=[0])
    out = new("scatter_nd_add", x, new("add", rows, behind), named)
    return new("transpose", out, perm=order) if order[0] else out


@rewrites("set_value")
def set_value(new: Rewriter, op: Operation) -> Value | None:
    x, *bounds = op.operands
    plain = {name: op.plain(name) for name in ("shape", "values")}
    if any(isinstance(number, complex) for number in plain["values"]):
        return None
    axes = {name: op.plain(name) for name in ("axes", "decrease_axes", "none_axes")}
    values = new("assign_value", dtype=dtype_of(x), **plain)
    return new("set_value_with_tensor", x, values, *bounds, **axes)


@rewrites("set_value_with_tensor")
def set_value_with_tensor(new: Rewriter, op: Operation) -> Value | None:
    x, values, *bounds = op.operands
    axes, dropped, added = (op.plain(name) for name in ("axes", "decrease_axes", "none_axes"))
    rank, given = len(dims_of(x)), dims_of(values)
    dropped = [axis % rank for axis in dropped]
    if {*given} <= {1}:
        values, dropped = new("reshape", values, [1]), []
    elif added or len(given) > rank - len(dropped):
        return None
    if not axes:  # how exports end `x[indices] = y`
        return new("expand", values, shape_of(new, x))
    # The values line up with the axes that stay.
    first = [axis for axis in range(rank) if axis not in dropped][-len(dims_of(values))]
    if inserted := [axis - first for axis in sorted(dropped) if axis > first]:
        values = new("unsqueeze", values, inserted)
    return _written(new, x, new("strided_slice", _positions(new, x), *bounds, axes=axes), values)


@rewrites("assign_value")
def narrowed_constant(new: Rewriter, op: Operation) -> Value | None:
    """Exports hold the number of `x[mask] = 0.5` as float64, only to cast it."""
    [out] = op.results
    if dtype_of(out) == "bool":
        numbers = [float(bool(each)) for each in op.plain("values")]
        return new.cast(new("assign_value", shape=dims_of(out), values=numbers, dtype="float32"), "bool")
    is_narrowed = all(
        user.name == "pd_op.cast" and dtype_of(user.results[0]) == "float32" for user in out.uses
    )
    if dtype_of(out) != "float64" or not is_narrowed:
        return None
    return new("assign_value", shape=dims_of(out), values=op.plain("values"), dtype="float32")


@rewrites("sequence_mask")
def sequence_mask(new: Rewriter, op: Operation) -> Value | None:
    """A negative width stands for the greatest length."""
    lengths, width = op.operands
    given = Values().contents_of(width)
    if not dims_of(lengths):
        return None
    lengths = new.cast(lengths, "int64")
    is_longest = given and given[0] is not None and given[0] < 0
    end = new("max", lengths, [], keepdim=False) if is_longest else new.cast(width, "int64")
    mask = new("less_than", counted(new, end), new("unsqueeze", lengths, [len(dims_of(lengths))]))
    return new.cast(mask, dtype_of(op.results[0]))


@rewrites("slice_array_dense")
def element_of_a_list(new: Rewriter, op: Operation) -> Value:
    array, starts = op.operands
    index = new.cast(element_of(new, starts, 0), "int64", [1])
    length = new("array_length", array, types=[DenseTensor(SimpleType("i64"), (1,))])
    behind = new("multiply", new.cast(new("less_than", index, 0), "int64"), length)
    return new("array_read", array, new("add", index, behind), types=[op.results[0].type])
