"""All that most rules know of an op. Ops with equal facts have equal problems, so those are found once."""

from operator import attrgetter
from typing import NamedTuple

from pirls.analysis.constants import Constant
from pirls.analysis.kernels import kernel_literal
from pirls.analysis.values import LITERAL_OPS, Values
from pirls.base.caches import content_cache
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Attributes, Operation
from pirls.ir.types import NULL_TYPE, Type

_TYPE = attrgetter("type")
_ANY_STRING = Attribute("str", "")
# Nearly every op has its own value for these, and no rule reads it.
_LABELS = frozenset(("struct_name", "name", "parameter_name", "output_name", "op_callstack"))


class Facts(NamedTuple):
    name: str
    attribute_names: tuple[str, ...]
    attribute_values: tuple[Attribute, ...]
    operands: tuple[Type | None, ...]  # the null type for the null value; None where it is not known
    constants: tuple[Constant | None, ...]  # one for each operand
    results: tuple[Type | None, ...]
    null_operands: tuple[int, ...] = ()  # where the null value is; a real value may have the null type too

    @property
    def attributes(self) -> dict[str, Attribute]:
        return dict(zip(self.attribute_names, self.attribute_values, strict=True))


class FactFinder:
    """Finds ops' facts. It remembers what ops share, so it holds only while the program does not change."""

    def __init__(self) -> None:
        self._literal_of = Values().literal_of
        self._attributes: dict[int, tuple[tuple[str, ...], tuple[Attribute, ...]]] = {}

    def attributes_of(self, op: Operation) -> tuple[tuple[str, ...], tuple[Attribute, ...]]:
        attributes = self._attributes.get(id(op.attributes))
        if attributes is None:
            attributes = self._attributes[id(op.attributes)] = _without_labels(op.attributes)
        return attributes

    def facts_of(self, op: Operation) -> Facts:
        attributes = self._attributes.get(id(op.attributes)) or self.attributes_of(op)
        types: list[Type | None] = []
        constants: list[Constant | None] = []
        nulls: tuple[int, ...] = ()
        for value in op.operands:
            if value is None:
                nulls += (len(types),)
                types.append(NULL_TYPE)
                constants.append(None)
            else:
                types.append(value.type)
                constants.append(self._literal_of(value) if value.op.name in LITERAL_OPS else None)
        if "_kernel" in op.name:
            constants = [*map(kernel_literal, op.operands)]
        results = tuple(map(_TYPE, op.results)) if op.types_are_stated else (None,) * len(op.results)
        names, values = attributes
        return Facts(
            op.name, names, values, op.operand_types or tuple(types), tuple(constants), results, nulls
        )


def _without_labels(attributes: Attributes) -> tuple[tuple[str, ...], tuple[Attribute, ...]]:
    names, values = tuple(attributes), [*attributes.values()]
    for index in _label_indexes(names):
        if values[index].kind == "str":
            values[index] = _ANY_STRING
    return names, tuple(values)


@content_cache(1024)
def _label_indexes(names: tuple[str, ...]) -> list[int]:
    return [index for index, name in enumerate(names) if name in _LABELS]


def facts_of(op: Operation) -> Facts:
    return FactFinder().facts_of(op)
