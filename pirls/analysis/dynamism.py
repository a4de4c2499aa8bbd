"""Where an unknown dim comes from."""

from collections.abc import Iterator

from pirls.analysis.shapes.tensors import dims_in
from pirls.analysis.values import Values
from pirls.dialects.effects import SHAPE_OPS
from pirls.ir.operations import Argument, Value
from pirls.ir.types import Type


def unknown_dims(type: Type | None) -> int:
    return sum(dim < 0 for dim in dims_in(type))


def is_dynamic(type: Type | None) -> bool:
    return unknown_dims(type) > 0


def cause_of_dynamism(value: Value, values: Values) -> Value:
    """The value upstream that is dynamic though nothing that it is made from is."""
    seen = {value}
    while source := next((each for each in _dynamic_sources(value, values) if each not in seen), None):
        seen.add(value := source)
    return value


def _dynamic_sources(value: Value, values: Values) -> Iterator[Value]:
    """The dynamic tensors that the value is made from, and then those whose shapes it reads."""
    sources = [*filter(None, _sources(value))]
    yield from (each for each in sources if is_dynamic(values.type_of(each)))
    seen = set(sources)
    for each in sources:
        if values.is_followed(each) and None in (values.contents_of(each) or (None,)):
            operands = [operand for operand in each.op.operands if operand and operand not in seen]
            seen.update(operands)
            if each.op.name in SHAPE_OPS:
                yield from (operand for operand in operands if is_dynamic(values.type_of(operand)))
            else:
                sources += operands


def _sources(value: Value) -> list[Value | None]:
    op = value.op
    if not op.regions:
        return list(op.operands)
    is_loop = op.name == "pd_op.while"
    index = is_loop + (value.owner.arguments if isinstance(value, Argument) else op.results).index(value)
    return [each.operands[index] for each in [op] * is_loop + op.yields() if index < len(each.operands)]
