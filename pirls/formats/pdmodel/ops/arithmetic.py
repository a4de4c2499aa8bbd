"""Ops that compute on single elements, on pairs of them, or along axes."""

from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.model import Variable, legacy_types
from pirls.formats.pdmodel.regular import emit_regular, regular
from pirls.ir.operations import Operation

regular("abs ceil floor exp expm1 log log2 log10 log1p sqrt rsqrt square reciprocal erf pow")
regular("sin cos tan asin acos atan sinh cosh asinh acosh atanh tanh")
regular("relu elu celu selu silu sigmoid logsigmoid hardsigmoid hardswish hardtanh")
regular("gelu leaky_relu mish softplus prelu softsign softshrink tanh_shrink stanh thresholded_relu assign")
regular("add subtract multiply divide maximum minimum elementwise_pow remainder where atan2")
regular("equal not_equal less_than less_equal greater_than greater_equal")
regular("logical_and logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor bitwise_not")
regular("argsort topk")


@lowers("swish")
def swish(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, beta=("float", 1.0))


@lowers("relu6")
def relu6(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, threshold=("float", 6.0))


@lowers("cast")
def cast(lowering: Lowering, op: Operation) -> None:
    x, out = map(lowering.variable, (*op.operands, *op.results))
    lowering.emit("cast", X=x, Out=out, in_dtype=x.dtype, out_dtype=out.dtype)


@lowers("scale clip")
def with_numbers(lowering: Lowering, op: Operation) -> None:
    form = lowering.form(op)
    numbers = {port.name: form.numbers(port.name)[0] for port in form.signature.operands[1:]}
    emit_regular(lowering, op, form.name, numbers, **numbers)


@lowers("floor_divide")
def floor_divide(lowering: Lowering, op: Operation) -> None:
    if not lowering.conventions.divides_down:
        emit_regular(lowering, op)
        return
    x, y, out = map(lowering.variable, (*op.operands, *op.results))

    def apply(type: str, left: Variable, right: Variable) -> Variable:
        return lowering.apply(f"elementwise_{type}", out.dtype, out.dims, X=left, Y=right)

    # Dividing what is left over mends a quotient that float32 rounded.
    rough = apply("div", x, y)
    missing = apply("div", apply("sub", x, apply("mul", rough, y)), y)
    lowering.emit("elementwise_add", X=rough, Y=missing, Out=out)


@lowers("add_n")
def add_n(lowering: Lowering, op: Operation) -> None:
    terms = lowering.variables(op.operands[0])
    lowering.emit("sum" if len(terms) > 1 else "assign", X=terms, Out=op.results[0])


@lowers("sum mean max min prod all any")
def reduce(lowering: Lowering, op: Operation) -> None:
    out, axes = lowering.variable(op.results[0]), lowering.form(op).reduced_axes()
    x = lowering.cast(lowering.variable(op.operands[0]), out.dtype)
    if not axes:
        lowering.emit("assign", X=x, Out=out)
        return
    type, is_whole = legacy_types()[op.name], len(axes) == len(x.dims)
    emitted = lowering.emit(type, X=x, Out=out, keep_dim=op.plain("keepdim"), reduce_all=is_whole)
    emitted.attributes["dim"] = "ints", axes  # not every runtime takes longs


@lowers("argmax argmin cumsum")
def along_one_axis(lowering: Lowering, op: Operation) -> None:
    emit_regular(lowering, op, "", ["axis"], axis=lowering.form(op).axis())
