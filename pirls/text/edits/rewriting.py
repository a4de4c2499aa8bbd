"""Edits of text that carry out a fix."""

from collections.abc import Iterator, Mapping, Sequence

from pirls.base.spans import Edit
from pirls.dialects.spelling import exact_string, spell_attribute, spell_name, spell_type
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Attributes, Operation, Value, type_is_stated
from pirls.ir.problems import Part
from pirls.ir.rewriting import insertions
from pirls.ir.types import Type
from pirls.text.parsing.heads import Extent
from pirls.text.parsing.parts import parsed_parts
from pirls.text.source import TextSource


class TextRewriter:
    def __init__(self, source: TextSource) -> None:
        self._source = source

    def rename(self, op: Operation, part: Part, name: str) -> list[Edit]:
        spelled = exact_string(name) if part.kind == "name" else spell_name(name, True)
        return [Edit(self._source.locate(op, part), spelled)]

    def add_attributes(self, op: Operation, attributes: Attributes) -> list[Edit]:
        unit = self._source.unit_of(op)
        statement, kinds = unit.statements[op], unit.table.attribute_kinds(op.name)
        parts = parsed_parts(statement.text)
        added = {
            name: f"{spell_name(name, True)}:{spell_attribute(value, True, kinds.get(name, ''))}"
            for name, value in attributes.items()
        }
        if Part("attributes") not in parts:
            found = [(parts[Part("operands")][1], f" {{{','.join(map(added.__getitem__, sorted(added)))}}}")]
        else:
            present = {
                name: (parts[Part("attribute_name", name)][0], parts[Part("attribute", name)][1])
                for name in statement.entries.values
            }
            found = [
                *insertions(sorted([*present, *added]), present, added, parts[Part("attributes")][0] + 1)
            ]
        return [Edit(self._source.span(statement, (offset, offset)), text) for offset, text in found]

    def set_attribute(self, op: Operation, name: str, value: Attribute) -> Edit:
        kind = self._source.unit_of(op).table.attribute_kinds(op.name).get(name, "")
        return Edit(self._source.locate(op, Part("attribute", name)), spell_attribute(value, True, kind))

    def retype(self, types: Mapping[Value, Type], users: Sequence[Operation]) -> list[Edit]:
        ops = dict.fromkeys([*users, *(op for value in types for op in (value.op, *value.uses))])
        return [
            Edit(self._source.span(self._source.unit_of(op).statements[op], extent), spell_type(type, True))
            for op in ops
            if op.block and not op.broken
            for extent, type in self._changes(op, types)
        ]

    def _changes(self, op: Operation, types: Mapping[Value, Type]) -> Iterator[tuple[Extent, Type]]:
        wanted = {
            Part("result_type", index): types[value]
            for index, value in enumerate(op.results)
            if value in types
        }
        for index, (value, stated) in enumerate(zip(op.operands, op.operand_types or (), strict=False)):
            type = value and (types.get(value) or (value.type if type_is_stated(value) else None))
            if isinstance(type, Type) and type is not stated:
                wanted[Part("operand_type", index)] = type
        if wanted:
            text = self._source.unit_of(op).statements[op].text
            parts = _printed_types(op, text) or parsed_parts(text)
            yield from ((parts[part], type) for part, type in wanted.items() if part in parts)


def _printed_types(op: Operation, text: str) -> dict[Part, Extent]:
    """The places of an op's types, found without a parse. Empty unless the line ends as Paddle's do."""
    operands = [spell_type(type, True) for type in op.operand_types or ()]
    results = [spell_type(value.type, True) for value in op.results if value.type]
    signature = f"({', '.join(operands)}) -> {', '.join(results)}"
    if "//" in text or not text.endswith(signature):
        return {}
    parts: dict[Part, Extent] = {}
    first_operand, first_result = len(text) - len(signature) + 1, len(text) - len(", ".join(results))
    for is_result, spelled, offset in ((False, operands, first_operand), (True, results, first_result)):
        for index, type in enumerate(spelled):
            parts[Part("result_type" if is_result else "operand_type", index)] = offset, offset + len(type)
            offset += len(type) + len(", ")
    return parts
