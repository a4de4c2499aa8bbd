"""The forms of an interpolation at which other runtimes sample other places than Paddle does."""

from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation


def has_exact_scale(op: Operation) -> bool:
    """So that no release rounds a size otherwise."""
    return all(factor * 1024 % 1 == 0 for factor in op.plain("scale"))


def is_scaled_unevenly(op: Operation) -> bool:
    """A side times its `scale` may not be whole. Paddle steps by the scale, and others by the sizes."""
    sides = zip(dims_of(op.operands[0])[2:], op.plain("scale"), strict=False)
    is_uneven = any(factor % 1 and (side < 0 or side * factor % 1) for side, factor in sides)
    return is_uneven and not any(op.operands[1:])


def shrinks_to_a_pixel(op: Operation) -> bool:
    """Whether a longer side becomes 1. Paddle then takes the first pixel, and others the middle.

    A computed size counts only for `bilinear_interp`. The others would be slow or refused at every size.
    """
    x, whole, listed, _ = op.operands
    if op.plain("align_corners") or op.name == "pd_op.nearest_interp":
        return False
    doubtful = (1, -1) if op.name == "pd_op.bilinear_interp" and (whole or listed) else (1,)
    sides = zip(dims_of(x)[2:], dims_of(op.results[0])[2:], strict=True)
    return any(old != 1 and new in doubtful for old, new in sides)
