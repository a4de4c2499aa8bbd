"""All that most rules know of an op. Ops with equal facts have equal flaws, so those are found once."""

from collections.abc import Callable
from typing import NamedTuple

from pirls.ir.attributes import Attribute
from pirls.ir.operations import Operation, Value
from pirls.ir.types import NULL_TYPE, Type
from pirls.lint.folding import FOLDED_OPS, Constant, constant_of

_ANY_STRING = Attribute("str", "")
# Nearly every op has its own value for these, and no rule reads it.
_LABELS = ("struct_name", "name", "parameter_name", "output_name", "op_callstack")


class Facts(NamedTuple):
    name: str
    attribute_names: tuple[str, ...]
    attribute_values: tuple[Attribute, ...]
    operands: tuple[Type | None, ...]  # the null type for the null value; None where it is not known
    constants: tuple[Constant | None, ...]  # one for each operand
    results: tuple[Type | None, ...]
    null_operands: tuple[
        int, ...
    ] = ()  # positions of the null value; a real value may have the null type too

    @property
    def attributes(self) -> dict[str, Attribute]:
        return dict(zip(self.attribute_names, self.attribute_values, strict=True))


def facts_of(op: Operation, fold: Callable[[Value], Constant | None] = constant_of) -> Facts:
    attributes = dict(op.attributes)
    for name in _LABELS:
        if name in attributes and attributes[name].kind == "str":
            attributes[name] = _ANY_STRING
    operands = op.operands
    return Facts(
        op.name,
        tuple(attributes),
        tuple(attributes.values()),
        op.operand_types or tuple([value.type if value else NULL_TYPE for value in operands]),
        tuple([fold(value) if value and value.op.name in FOLDED_OPS else None for value in operands]),
        tuple([value.type for value in op.results]) if op.types_are_stated else (None,) * len(op.results),
        tuple([index for index, value in enumerate(operands) if value is None]) if None in operands else (),
    )
