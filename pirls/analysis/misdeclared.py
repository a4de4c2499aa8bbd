"""Types that Paddle itself declares wrongly, in programs that it runs."""

from collections.abc import Callable, Sequence

from pirls.analysis.facts import Facts
from pirls.dialects.placement import original_name
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor, Dims

_FARTHEST = 64  # ops to look back through, so that many findings do not take quadratic time
# Paddle works out their dims as if -1 were a size. So it does for a transposed convolution's padding.
_COUNTING_ON_UNKNOWN_DIMS = ("pd_op.diag", "pd_op.fft_r2c", "pd_op.fft_c2r", "pd_op.overlap_add")


def as_misread(op: Operation, facts: Facts) -> Facts:
    """When it declares a type, 3.0 takes a `full` of several elements for a list of just one."""
    constants = (
        constant[0]
        if isinstance(constant, tuple) and constant and value and value.op.name == "pd_op.full"
        else constant
        for value, constant in zip(op.operands, facts.constants, strict=True)
    )
    return facts._replace(constants=tuple(constants))


def may_not_be_float32(op: Operation) -> bool:
    """`unique` declares float32 whatever it gives, and the ops that follow it repeat that."""
    return any(each.name == "pd_op.unique" for each in _upstream(op, _may_be_float32)[1:])


def _may_be_float32(value: Value) -> bool:
    return not isinstance(value.type, DenseTensor) or value.type.dtype is ELEMENT_TYPES["float32"]


def may_have_another_rank(op: Operation) -> bool:
    """oneDNN's passes leave types with fewer dims than the `perm` of a transposition that follows."""
    return any(each.name.startswith("onednn_op.") for each in _upstream(op))


def misdeclares_dims(op: Operation) -> bool:
    """Whether its result may have other dims than it declares. Later ops go by the declared ones."""
    if op.name == "pd_op.affine_grid":  # with a computed size, an image gets a volume's grid
        return _first_dims(op.operands)[1:2] == (2,) and len(_first_dims(op.results)) == 5
    if op.name in _COUNTING_ON_UNKNOWN_DIMS or (op.name.endswith("d_transpose") and _pads_output(op)):
        return _first_dims(op.results).count(-1) < _first_dims(op.operands).count(-1)
    return False


def may_be_old_scalar(op: Operation) -> bool:
    """A program that was translated from a `.pdmodel` may declare `[1]` for a 0-d result."""
    return bool(op.operands) and not op.regions and _first_dims(op.results) == (1,)


def follows_misdeclared_dims(op: Operation) -> bool:
    return any(map(misdeclares_dims, _upstream(op)[1:]))


def may_be_misdeclared(op: Operation) -> bool:
    """Whether any of these slips may be upstream, told by names alone so that it serves lowered ops too."""
    return any(
        name in (*_COUNTING_ON_UNKNOWN_DIMS, "pd_op.affine_grid", "pd_op.unique")
        or name.startswith("onednn_op.")
        or (name.endswith("d_transpose") and _pads_output(each))
        for each in _upstream(op)
        for name in [original_name(each)]
    )


def _pads_output(op: Operation) -> bool:
    amounts = op.plain("output_padding")
    return isinstance(amounts, Sequence) and any(amounts)


def _first_dims(values: Sequence[Value | None]) -> Dims:
    first = values[0].type if values and values[0] else None
    return first.dims if isinstance(first, DenseTensor) else ()


def _upstream(op: Operation, is_followed: Callable[[Value], bool] = lambda _: True) -> list[Operation]:
    """The op, and then the nearest that it is computed from."""
    reached = [op]
    for each in reached:
        for value in each.operands:
            is_new = type(value) is Value and value.op not in reached and len(reached) < _FARTHEST
            if value and is_new and is_followed(value):
                reached.append(value.op)
    return reached
