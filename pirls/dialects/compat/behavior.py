"""Ops that compute something else under the same signature. Measured on 3.0.0, 3.1.1, 3.2.2 and 3.3.1."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pirls.dialects.compat.interpolation import difference_by_scale_tensor, is_interpolation, spatial_dims
from pirls.dialects.releases import Release
from pirls.ir.operations import Operation, best_type
from pirls.ir.types import ShapedType


class _Change(NamedTuple):
    version: int  # the format version of the first release that has the new behavior
    old: str
    new: str
    applies: Callable[[Operation], bool] = lambda op: True


def _input(op: Operation) -> ShapedType | None:
    type = best_type(op.operands[0]) if op.operands and op.operands[0] else None
    return type if isinstance(type, ShapedType) else None


def _may_hold_nan(op: Operation) -> bool:
    tensor = _input(op)
    return tensor is None or tensor.dtype.kind in ("f16", "bf16", "f32", "f64")


def _takes_nearest(op: Operation) -> bool:
    return bool(op.plain("mode") == "nearest")


def _takes_nearest_in_padded_volume(op: Operation) -> bool:
    tensor = _input(op)
    is_volume = tensor is not None and len(tensor.dims) == 5
    return is_volume and _takes_nearest(op) and op.plain("padding_mode") == "zeros"


def _may_shrink_to_one(op: Operation) -> bool:
    if op.plain("align_corners") or op.plain("align_mode") != 0 or not (op.operands and op.results):
        return False
    scales = op.plain("scale")
    grows = isinstance(scales, tuple) and scales and all(isinstance(s, float) and s >= 1 for s in scales)
    sizes = zip(spatial_dims(op, op.operands[0]), spatial_dims(op, op.results[0]), strict=False)
    return not grows and any(before != 1 and after in (1, -1) for before, after in sizes)


_EVEN = "rounds a half to the even number"
_CHANGES = {
    f"pd_op.{name}": changes
    for names, *changes in (
        ("round round_", _Change(2, "rounds a half away from zero", _EVEN)),
        ("hardshrink", _Change(2, "zeroes an input that equals the threshold", "keeps that input")),
        ("digamma digamma_", _Change(2, "gives NaN for 0", "gives an infinity")),
        ("angle", _Change(2, "gives 0 for NaN", "gives NaN", _may_hold_nan)),
        ("maximum minimum", _Change(2, "ignores a NaN in its first operand", "gives NaN", _may_hold_nan)),
        ("unique", _Change(3, "can lose values of an input that holds NaN", "keeps them", _may_hold_nan)),
        (
            "grid_sample",
            _Change(3, "in the mode `nearest` rounds a half away from zero", _EVEN, _takes_nearest),
            _Change(
                3,
                "gives 0 for a point just outside a volume",
                "gives the nearest value",
                _takes_nearest_in_padded_volume,
            ),
        ),
        (
            "linear_interp trilinear_interp",
            _Change(
                4,
                "takes the first element of an axis that shrinks to 1",
                "interpolates further in",
                _may_shrink_to_one,
            ),
        ),
    )
    for name in names.split()
}


def may_change_behavior(name: str) -> bool:
    return name in _CHANGES or is_interpolation(name)


def changed_behaviors(op: Operation, source: Release, target: Release) -> Iterator[str]:
    """What an op does differently in the target release, as phrases to follow the op's name."""
    older, newer = sorted((source, target))
    for change in _CHANGES.get(op.name, ()):
        if older.version < change.version <= newer.version and change.applies(op):
            yield f"{change.old} in Paddle {older.name}, and {change.new} in {newer.name}"
    if difference := difference_by_scale_tensor(op, source, target):
        yield difference
