"""Resizing and grids, as arithmetic on the places of pixels."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from pirls.formats.tensors import END, dims_of, dtype_of, is_channels_last
from pirls.ir.operations import Operation, Value
from pirls.targets.rewrites.arranging import element_of, parts_of, size_of
from pirls.targets.rewrites.layers import channels_first, is_plain
from pirls.targets.rewriting import Rewriter, rewrites

_LONGEST_SIDE = 2**24
# The weight of each pixel around a place, as a polynomial in how far that place is past the pixel 0.
_LINEAR = {0: (-1.0, 1.0), 1: (1.0, 0.0)}
_CUBIC = {
    -1: (-0.75, 1.5, -0.75, 0.0),
    0: (1.25, -2.25, 0.0, 1.0),
    1: (-1.25, 1.5, 0.75, 0.0),
    2: (0.75, -0.75, 0.0, 0.0),
}


@rewrites("nearest_interp")
def nearest(new: Rewriter, op: Operation) -> Value | None:
    """Gathers rows and columns, at places that are worked out in float32, as Paddle's are."""
    if not is_plain(op) or is_channels_last(op):
        return channels_first(new, op)
    if not _is_measurable(op):
        return None
    x = op.operands[0]
    for axis, places in enumerate(_places(new, op, 0.0), 2):
        places = new.plus(places, 0.5) if op.plain("align_corners") else places
        x = new("gather", x, new.cast(new("floor", places), "int32"), axis)
    return x


@rewrites("linear_interp bilinear_interp bicubic_interp trilinear_interp")
def blending(new: Rewriter, op: Operation) -> Value | None:
    if not is_plain(op) or is_channels_last(op):
        return channels_first(new, op)
    is_usual = (
        op.name == "pd_op.bilinear_interp" and _has_exact_scale(op) and not new.form.is_scaled_unevenly()
    )
    return None if is_usual else _blended(new, op)


def to_lone_pixels(new: Rewriter, op: Operation) -> Value | None:
    """A side that becomes 1 is first cut to its first pixel, so it no longer matters which a target picks."""
    if op.name != "pd_op.bilinear_interp" or op.plain("scale"):
        return _blended(new, op)
    (x, whole, listed, _), axes, ends = op.operands, new.form.lone_sides(), []
    for axis in axes:
        if new.form.result_dims[axis] == 1:
            ends.append(new("full", shape=[1], value=1.0, dtype="int64"))
            continue
        is_long = new("greater_than", new("reshape", element_of(new, listed or whole, axis - 2), [1]), 1)
        ends.append(new("add", new("multiply", new.cast(is_long, "int64"), _LONGEST_SIDE), 1))
    return new.again(new("slice", x, [0] * len(axes), ends, axes=axes))


def _blended(new: Rewriter, op: Operation) -> Value | None:
    """Along each side in turn, mixes the two or four pixels around each place."""
    if not _is_measurable(op):
        return None
    x, is_cubic = op.operands[0], "cubic" in op.name
    is_centred = (is_cubic or op.plain("align_mode") == 0) and not op.plain("align_corners")
    for axis, places in enumerate(_places(new, op, 0.5 * is_centred), 2):
        places = places if is_cubic else new("relu", places)
        low = new("floor", places)
        past = new("reshape", new("subtract", places, low), [-1, *[1] * (new.form.rank - 1 - axis)])
        last = new.plus(_old_side(new, op, axis), -1)
        terms = []
        for offset, factors in (_CUBIC if is_cubic else _LINEAR).items():
            index = new("minimum", new("relu", new.plus(low, float(offset))), last)
            pixels = new("gather", x, new.cast(index, "int32"), axis)
            terms.append(new("multiply", pixels, _polynomial(new, factors, past)))
        x = reduce(lambda a, b: new("add", a, b), terms)
    return x


def _polynomial(new: Rewriter, factors: Sequence[float], x: Value) -> Value:
    value = new("scale", x, factors[0], bias=factors[1])
    for factor in factors[2:]:
        value = new.plus(new("multiply", value, x), factor)
    return value


def _has_exact_scale(op: Operation) -> bool:
    """Whether no release rounds a size otherwise."""
    return all(factor * 1024 % 1 == 0 for factor in op.plain("scale"))


def _is_measurable(op: Operation) -> bool:
    """Whether its channels come first, and `_new_side` can tell its sizes."""
    _, whole, listed, computed_scale = op.operands
    if computed_scale or (op.plain("scale") and (whole or listed)) or (listed and not parts_of(listed)):
        return False
    return op.plain("data_format") == "NCHW" and op.name == f"pd_op.{op.plain('interp_method')}_interp"


def _old_side(new: Rewriter, op: Operation, axis: int) -> Value:
    return new.cast(size_of(new, op.operands[0], axis), "float32")


def _new_side(new: Rewriter, op: Operation, axis: int) -> Value:
    (_, whole, listed, _), at, scale = op.operands, axis - 2, op.plain("scale")
    if listed or whole:
        size = element_of(new, listed or whole, at)
        return new.cast(size, "float32", [])
    if not scale:
        return new.number(op.plain(("out_d", "out_h", "out_w")[axis - len(dims_of(op.operands[0]))]))
    if (known := dims_of(op.results[0])[axis]) > 0:
        return new.number(known)
    if _has_exact_scale(op) or op.attributes["scale"].value[0].kind == "f32":
        return new("floor", new("scale", _old_side(new, op, axis), scale[at]))
    # Since 3.3 the product is in float64, which decides whether it reaches a whole number.
    side = size_of(new, op.operands[0], axis)
    if float(ratio := Fraction(scale[at]).limit_denominator(100)) == scale[at]:
        return new.cast(_times_a_ratio(new, side, ratio), "float32")
    product = new("multiply", new.cast(side, "float64"), new.number(scale[at], "float64"))
    return new.cast(new.cast(product, "int64"), "float32")


def _times_a_ratio(new: Rewriter, side: Value, ratio: Fraction) -> Value:
    """Does in integers what float64 does, which not every runtime has.

    A product that should be whole falls short where the error of the scale outgrows half the spacing of
    floats. That holds for one run of sides below each power of 2.
    """
    error, bounds = ratio - Fraction(float(ratio)), [_LONGEST_SIDE]
    for power in range(24 if error > 0 else 0):
        last_right, last = Fraction(2**power, 2**54) // error, 2**power // ratio
        bounds += [last_right, last] if last_right < last else []
    listed = new("assign_value", shape=[len(bounds)], values=bounds, dtype="int64")
    passed = new("sum", new.cast(new("less_than", listed, side), "int64"), [0])
    product = new("subtract", new("multiply", side, ratio.numerator), new("remainder", passed, 2))
    return new("floor_divide", product, ratio.denominator)


def _places(new: Rewriter, op: Operation, shift: float) -> list[Value]:
    """For each side of the result, where its pixels lie in the input."""
    axes = range(2, len(dims_of(op.operands[0])))
    olds, sizes = ([side(new, op, axis) for axis in axes] for side in (_old_side, _new_side))
    scale, found = op.plain("scale"), []
    for at, (old, size) in enumerate(zip(olds, sizes, strict=True)):
        gaps = new.plus(size, -1)
        if op.plain("align_corners"):
            step = _quotient(new, new.plus(old, -1), new("clip", gaps, 1.0, float(END)))
        elif scale:
            step = _step_of_scale(new, scale, at, olds, sizes)
        else:
            step = _quotient(new, old, size)
        counted = _counted(new, size)
        if shift and len(axes) == 2:  # only in an image is a lone pixel the first
            step = new("multiply", step, new("clip", gaps, 0.0, 1.0))
        places = new("multiply", new.plus(counted, shift) if shift else counted, step)
        found.append(new.plus(places, -shift) if shift else places)
    return found


def _step_of_scale(
    new: Rewriter, scale: Sequence[float], at: int, olds: list[Value], sizes: list[Value]
) -> Value:
    """Paddle copies an image whose size stays, as a small one's does under a scale just above 1."""
    step = new.number(1 / scale[at])
    if scale[at] == 1 or not all(1 <= factor < 2 for factor in scale):
        return step
    grows = new("clip", new("subtract", new("add_n", sizes), new("add_n", olds)), 0.0, 1.0)
    return new("add", new("multiply", step, grows), new("scale", grows, -1.0, bias=1.0))


def _quotient(new: Rewriter, a: Value, b: Value) -> Value:
    """Divides two sizes. OpenVINO multiplies by the reciprocal, so only a small remainder is left to it."""
    most = new("scale", new("floor", new("scale", new("divide", a, b), 4096.0)), 1 / 4096)
    return new("add", most, new("divide", new("subtract", a, new("multiply", most, b)), b))


def _counted(new: Rewriter, end: Value) -> Value:
    return new("arange", new.number(0), end, new.number(1), dtype="float32")


@rewrites("affine_grid")
def affine_grid(new: Rewriter, op: Operation) -> Value | None:
    """Each row of `theta`, times a pixel's place from -1 to 1 and then a 1."""
    theta, shape = op.operands
    if dims_of(theta)[1:] != (2, 3) or dtype_of(theta) != "float32":
        return None

    def column(at: int) -> Value:
        return new("reshape", new.slice(theta, 2, at, at + 1), [-1, 1, 1, 2])

    grid = column(2)
    for at, axis, spread in ((0, 3, [1, 1, -1, 1]), (1, 2, [1, -1, 1, 1])):
        side = element_of(new, shape, axis)
        size = new.cast(side, "float32", [])
        gaps = new.plus(size, -1)
        counted = _counted(new, size)
        span = new("clip", gaps, 1.0, float(END)) if op.plain("align_corners") else size
        places = new("divide", new("subtract", new("scale", counted, 2.0), gaps), span)
        grid = new("add", grid, new("multiply", new("reshape", places, spread), column(at)))
    return grid


@rewrites("linspace")
def linspace(new: Rewriter, op: Operation) -> Value | None:
    if dtype_of(op.results[0]) != "float32":
        return None
    start, stop, count = (new.cast(each, "float32", []) for each in op.operands)
    counted = _counted(new, count)
    gaps = new("clip", new.plus(count, -1), 1.0, float(END))
    return new("add", new("multiply", counted, new("divide", new("subtract", stop, start), gaps)), start)
