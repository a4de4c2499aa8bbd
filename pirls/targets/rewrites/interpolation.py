"""Resizing and grids, as arithmetic on the places of pixels."""

from collections.abc import Sequence
from functools import reduce

from pirls.formats.tensors import dims_of, dtype_of, is_channels_last
from pirls.ir.operations import Operation, Value
from pirls.targets.resizing import has_exact_scale, is_scaled_unevenly
from pirls.targets.rewrites.arranging import END, element_of, parts_of, size_of
from pirls.targets.rewrites.layers import channels_first, is_plain
from pirls.targets.rewriting import Rewriter, rewrites

_LONGEST_SIDE = 2**23  # float32 holds it and the next
# The weight of each pixel around a place, as a polynomial in how far that place is past the pixel 0.
_LINEAR = {0: (-1.0, 1.0), 1: (1.0, 0.0)}
_CUBIC = {
    -1: (-0.75, 1.5, -0.75, 0.0),
    0: (1.25, -2.25, 0.0, 1.0),
    1: (-1.25, 1.5, 0.75, 0.0),
    2: (0.75, -0.75, 0.0, 0.0),
}

rewrites("linear_interp trilinear_interp")(channels_first)


@rewrites("nearest_interp")
def nearest(new: Rewriter, op: Operation) -> Value | None:
    """Gathers rows and columns, at places that are worked out in float32, as Paddle's are."""
    if not is_plain(op) or is_channels_last(op):
        return channels_first(new, op)
    if not _is_measurable(op):
        return None
    x = op.operands[0]
    for axis, places in enumerate(_places(new, op, 0.0), 2):
        places = new("scale", places, 1.0, bias=0.5) if op.plain("align_corners") else places
        x = new("gather", x, new("cast", new("floor", places), dtype="int32"), axis)
    return x


@rewrites("bilinear_interp bicubic_interp")
def blending(new: Rewriter, op: Operation) -> Value | None:
    if not is_plain(op) or is_channels_last(op):
        return channels_first(new, op)
    if not _is_measurable(op):
        return None
    is_blended = "cubic" in op.name or is_scaled_unevenly(op) or not has_exact_scale(op)
    return _blended(new, op) if is_blended else None


def from_the_first_pixel(new: Rewriter, op: Operation) -> Value | None:
    """A side that becomes 1 is first cut to its first pixel, so it no longer matters which a target picks."""
    is_even = has_exact_scale(op) and not is_scaled_unevenly(op)
    if not (op.name == "pd_op.bilinear_interp" and is_even and _is_measurable(op)):
        return None
    gaps = (new("scale", new("reshape", _new_side(new, op, axis), [1]), 1.0, bias=-1.0) for axis in (2, 3))
    limits = (new("scale", new("clip", each, 0.0, 1.0), float(_LONGEST_SIDE), bias=1.0) for each in gaps)
    ends = [new("cast", each, dtype="int64") for each in limits]
    return new.again(new("slice", op.operands[0], [0, 0], ends, axes=[2, 3]))


def _blended(new: Rewriter, op: Operation) -> Value | None:
    """Mixes the two or four rows around each place, and then the columns."""
    x, is_cubic = op.operands[0], "cubic" in op.name
    is_centred = (is_cubic or op.plain("align_mode") == 0) and not op.plain("align_corners")
    for axis, places in enumerate(_places(new, op, 0.5 * is_centred), 2):
        places = places if is_cubic else new("relu", places)
        low = new("floor", places)
        past = new("reshape", new("subtract", places, low), [-1, *[1] * (3 - axis)])
        last = new("scale", _old_side(new, op, axis), 1.0, bias=-1.0)
        terms = []
        for offset, factors in (_CUBIC if is_cubic else _LINEAR).items():
            index = new("minimum", new("relu", new("scale", low, 1.0, bias=float(offset))), last)
            pixels = new("gather", x, new("cast", index, dtype="int32"), axis)
            terms.append(new("multiply", pixels, _polynomial(new, factors, past)))
        x = reduce(lambda a, b: new("add", a, b), terms)
    return x


def _polynomial(new: Rewriter, factors: Sequence[float], x: Value) -> Value:
    value = new("scale", x, factors[0], bias=factors[1])
    for factor in factors[2:]:
        value = new("scale", new("multiply", value, x), 1.0, bias=factor)
    return value


def _is_measurable(op: Operation) -> bool:
    """Whether it is an image's, and `_new_side` can tell its sizes."""
    _, whole, listed, computed_scale = op.operands
    if computed_scale or (op.plain("scale") and (whole or listed)) or (listed and not parts_of(listed)):
        return False
    return op.plain("data_format") == "NCHW" and op.name == f"pd_op.{op.plain('interp_method')}_interp"


def _old_side(new: Rewriter, op: Operation, axis: int) -> Value:
    return new("cast", size_of(new, op.operands[0], axis), dtype="float32")


def _new_side(new: Rewriter, op: Operation, axis: int) -> Value:
    (_, whole, listed, _), at, scale = op.operands, axis - 2, op.plain("scale")
    if listed or whole:
        size = element_of(new, listed or whole, at)
        return new("cast", new("reshape", size, []), dtype="float32")
    if not scale:
        return _number(new, op.plain(("out_d", "out_h", "out_w")[axis - len(dims_of(op.operands[0]))]))
    if (known := dims_of(op.results[0])[axis]) > 0:
        return _number(new, known)
    if has_exact_scale(op) or op.attributes["scale"].value[0].kind == "f32":
        return new("floor", new("scale", _old_side(new, op, axis), scale[at]))
    # Since 3.3 the product is in float64, which decides whether it reaches a whole number.
    side = new("cast", size_of(new, op.operands[0], axis), dtype="float64")
    product = new("multiply", side, new("full", shape=[], value=scale[at], dtype="float64"))
    return new("cast", new("cast", product, dtype="int64"), dtype="float32")


def _places(new: Rewriter, op: Operation, shift: float) -> list[Value]:
    """For each side of the result, where its pixels lie in the input."""
    axes = range(2, len(dims_of(op.operands[0])))
    olds, sizes = ([side(new, op, axis) for axis in axes] for side in (_old_side, _new_side))
    scale, found = op.plain("scale"), []
    for at, (old, size) in enumerate(zip(olds, sizes, strict=True)):
        gaps = new("scale", size, 1.0, bias=-1.0)
        if op.plain("align_corners"):
            step = _quotient(new, new("scale", old, 1.0, bias=-1.0), new("clip", gaps, 1.0, float(END)))
        elif scale:
            step = _step_of_scale(new, scale, at, olds, sizes)
        else:
            step = _quotient(new, old, size)
        counted = _counted(new, size)
        if shift:  # a lone pixel is the first
            step = new("multiply", step, new("clip", gaps, 0.0, 1.0))
            counted = new("scale", counted, 1.0, bias=shift)
        places = new("multiply", counted, step)
        found.append(new("scale", places, 1.0, bias=-shift) if shift else places)
    return found


def _step_of_scale(
    new: Rewriter, scale: Sequence[float], at: int, olds: list[Value], sizes: list[Value]
) -> Value:
    """Paddle copies an image whose size stays, as a small one's does under a scale just above 1."""
    step = _number(new, 1 / scale[at])
    if scale[at] == 1 or not all(1 <= factor < 2 for factor in scale):
        return step
    grows = new("clip", new("subtract", new("add_n", sizes), new("add_n", olds)), 0.0, 1.0)
    return new("add", new("multiply", step, grows), new("scale", grows, -1.0, bias=1.0))


def _quotient(new: Rewriter, a: Value, b: Value) -> Value:
    """Of two sizes. OpenVINO multiplies by the reciprocal, so only a small remainder is left to it."""
    most = new("scale", new("floor", new("scale", new("divide", a, b), 4096.0)), 1 / 4096)
    return new("add", most, new("divide", new("subtract", a, new("multiply", most, b)), b))


def _counted(new: Rewriter, end: Value) -> Value:
    return new("arange", _number(new, 0), end, _number(new, 1), dtype="float32")


def _number(new: Rewriter, value: float) -> Value:
    return new("full", shape=[], value=float(value), dtype="float32")


@rewrites("affine_grid")
def affine_grid(new: Rewriter, op: Operation) -> Value | None:
    """Each row of `theta`, times a pixel's place from -1 to 1 and then a 1."""
    theta, shape = op.operands
    if dims_of(theta)[1:] != (2, 3) or dtype_of(theta) != "float32":
        return None

    def column(at: int) -> Value:
        return new("reshape", new("slice", theta, [at], [at + 1], axes=[2]), [-1, 1, 1, 2])

    grid = column(2)
    for at, axis, spread in ((0, 3, [1, 1, -1, 1]), (1, 2, [1, -1, 1, 1])):
        side = element_of(new, shape, axis)
        size = new("cast", new("reshape", side, []), dtype="float32")
        gaps = new("scale", size, 1.0, bias=-1.0)
        counted = _counted(new, size)
        span = new("clip", gaps, 1.0, float(END)) if op.plain("align_corners") else size
        places = new("divide", new("subtract", new("scale", counted, 2.0), gaps), span)
        grid = new("add", grid, new("multiply", new("reshape", places, spread), column(at)))
    return grid


@rewrites("linspace")
def linspace(new: Rewriter, op: Operation) -> Value | None:
    if dtype_of(op.results[0]) != "float32":
        return None
    start, stop, count = (new("cast", new("reshape", each, []), dtype="float32") for each in op.operands)
    counted = _counted(new, count)
    gaps = new("clip", new("scale", count, 1.0, bias=-1.0), 1.0, float(END))
    return new("add", new("multiply", counted, new("divide", new("subtract", stop, start), gaps)), start)
