"""Tensors that an op's attributes spell out. Most become attributes of their users, and these ops then go."""

from collections.abc import Sequence

from pirls.ir.operations import Operation
from pirls.targets.legacy.lowering import Lowering, lowers
from pirls.targets.legacy.model import Variable
from pirls.targets.refusal import Unfaithful

_VALUE_ATTRIBUTES = {"float32": "fp32", "int32": "int32", "int64": "int64", "bool": "bool"}


def emit_filled(lowering: Lowering, out: Variable, number: float) -> None:
    # Only the string holds every int64 and float64.
    exact = repr(number if "float" in out.dtype else int(number))
    lowering.emit(
        "fill_constant", {}, {"Out": out}, dtype=out.dtype, shape=out.dims, value=number, str_value=exact
    )


def emit_values(lowering: Lowering, out: Variable, numbers: Sequence[float]) -> None:
    if out.dtype not in _VALUE_ATTRIBUTES:
        raise Unfaithful(f"holds {out.dtype} numbers, which the legacy op cannot")
    values = {f"{_VALUE_ATTRIBUTES[out.dtype]}_values": numbers}
    lowering.emit("assign_value", {}, {"Out": out}, dtype=out.dtype, shape=out.dims, **values)


@lowers("full")
def full(lowering: Lowering, op: Operation) -> None:
    emit_filled(lowering, lowering.variable(op.results[0]), op.attributes["value"].plain())


@lowers("full_int_array assign_value")
def values(lowering: Lowering, op: Operation) -> None:
    numbers = op.attributes["values" if op.name == "pd_op.assign_value" else "value"].plain()
    emit_values(lowering, lowering.variable(op.results[0]), numbers)
