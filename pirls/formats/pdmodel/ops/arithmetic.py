"""Ops that pair the elements of several tensors."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.model import Variable
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.ir.operations import Operation

regular("add subtract multiply divide maximum minimum elementwise_pow remainder where")
regular("equal not_equal less_than less_equal greater_than greater_equal")
regular("logical_and logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor bitwise_not")


@lowers("floor_divide")
def floor_divide(lowering: Lowering, op: Operation) -> None:
    if not lowering.conventions.divides_down:
        emit_regular(lowering, op)
        return
    x, y, out = map(lowering.variable, (*op.operands, *op.results))

    def apply(type: str, left: Variable, right: Variable) -> Variable:
        result = lowering.new(out.dtype, out.dims)
        lowering.emit(f"elementwise_{type}", {"X": left, "Y": right}, {"Out": result})
        return result

    # Dividing what is left over mends a quotient that float32 rounded.
    rough = apply("div", x, y)
    missing = apply("div", apply("sub", x, apply("mul", rough, y)), y)
    lowering.emit("elementwise_add", {"X": rough, "Y": missing}, {"Out": out})


@lowers("add_n")
def add_n(lowering: Lowering, op: Operation) -> None:
    terms = lowering.variables(op.operands[0])
    lowering.emit("sum" if len(terms) > 1 else "assign", {"X": terms}, {"Out": op.results[0]})
