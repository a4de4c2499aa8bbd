"""Edits of JSON that carry out a fix."""

import json
from collections.abc import Mapping, Sequence

from pirls.base.spans import Edit
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import op_json_id
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Argument, Attributes, Operation, Value
from pirls.ir.problems import Part
from pirls.ir.rewriting import insertions
from pirls.ir.types import Type
from pirls.serial.nodes import Path
from pirls.serial.payloads import encode_attribute, encode_type
from pirls.serial.source import JsonSource


class JsonRewriter:
    def __init__(self, source: JsonSource, table: OpTable) -> None:
        self._source = source
        self._locator = source.locator
        self._table = table

    def rename(self, op: Operation, part: Part, name: str) -> list[Edit]:
        spelled = json.dumps(op_json_id(name) if part.kind == "name" else name)
        return [self._replace(self._source.path_of(op, part), spelled)]

    def add_attributes(self, op: Operation, attributes: Attributes) -> list[Edit]:
        path = self._source.path_of(op, Part("attributes"))
        entries = enumerate(self._source.value_at(path))
        present = {entry["N"]: self._locator.extent((*path, index)) for index, entry in entries}
        added = {
            name: f'{{"AT":{encode_attribute(value)},"N":{json.dumps(name)}}}'
            for name, value in attributes.items()
        }
        order = self._table.in_saving_order(op.name, [*present, *added])
        found = insertions(order, present, added, self._locator.extent(path)[0] + 1)
        return [Edit(self._locator.span(offset, offset), text) for offset, text in found]

    def set_attribute(self, op: Operation, name: str, value: Attribute) -> Edit:
        return self._replace(self._source.path_of(op, Part("attribute", name)), encode_attribute(value))

    def retype(self, types: Mapping[Value, Type], users: Sequence[Operation]) -> list[Edit]:
        ops = {value.op for value in types}
        indexes = {value: index for op in ops for index, value in enumerate(op.results)}
        return [
            self._replace(self._type_path(value, indexes), encode_type(type)) for value, type in types.items()
        ]

    def _type_path(self, value: Value, indexes: Mapping[Value, int]) -> Path:
        if isinstance(value, Argument):
            return (*self._source.path_of(value.op, Part("argument", value))[:-1], "TT")
        return self._source.path_of(value.op, Part("result_type", indexes[value]))

    def _replace(self, path: Path, text: str) -> Edit:
        return Edit(self._locator.span(*self._locator.extent(path)), text)
