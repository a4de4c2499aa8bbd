"""What the thing under the cursor is."""

import json
from typing import TYPE_CHECKING, NamedTuple, cast

from pirls.ide.constants import describe_constant, meaning_of
from pirls.ide.description import Code, Description, literal
from pirls.ide.json_nodes import PARAMETER_SLOTS, describe_key, describe_node
from pirls.ide.ops import describe_attribute_name, describe_op, describe_value
from pirls.ir.attributes import Attribute
from pirls.ir.findings import Part, Span
from pirls.ir.operations import Argument, Operation
from pirls.ir.program import Program
from pirls.project.document import Document
from pirls.serial.omissions import unsaved_attributes

if TYPE_CHECKING:
    from pirls.serial.source import JsonSource
    from pirls.text.source import TextSource


class Hover(NamedTuple):
    span: Span
    description: Description


def hover_at(document: Document, line: int, column: int) -> Hover | None:
    in_form = _in_json if document.source.form == "json" else _in_text
    return in_form(document, line, column)


def _in_text(document: Document, line: int, column: int) -> Hover | None:
    source = cast("TextSource", document.source)
    pointed = source.part_at(line, column)
    if found := source.constant_at(line, column):
        span, constant = found
        if pointed and pointed[1].kind == "attribute" and isinstance(constant, Attribute):
            op, part = pointed
            return Hover(span, _describe_attribute(document, op, str(part.key), constant))
        return Hover(span, describe_constant(constant))
    if pointed and (description := _describe_part(document, *pointed)):
        return Hover(source.locate(*pointed), description)
    return None


def _in_json(document: Document, line: int, column: int) -> Hover | None:
    source = cast("JsonSource", document.source)
    node = source.node_at(line, column)
    if node is None:
        return None
    pointed = source.part_at(line, column)
    if node.on_key:
        description = describe_key(node.path, source.value_at)
    else:
        expected = _expected_kind(document, *pointed) if pointed else ""
        description = describe_node(node.path, source.value_at, expected)
        if description is None and pointed and node.path[-1] in ("#", "%", "N"):
            description = _describe_part(document, *pointed)
    return Hover(node.span, description) if description else None


def _describe_part(document: Document, op: Operation, part: Part) -> Description | None:
    table = document.table(_program(document, op))
    match part:
        case Part("name") if op.block and op.name:
            return describe_op(op.name, table)
        case Part("attribute_name", str(name)):
            return describe_attribute_name(op.name, name, table)
        case Part("argument", Argument() as argument):
            return describe_value(argument, table)
        case Part("result", int(index)):
            return describe_value(op.results[index], table)
        case Part("operand", int(index)):
            value = op.operands[index]
            return describe_value(value, table) if value else ["The null value: this operand is left out."]
    return None


def _describe_attribute(document: Document, op: Operation, name: str, attribute: Attribute) -> Description:
    """An op's attribute, or an element of it."""
    program = _program(document, op)
    table = document.table(program)
    expected = table.attribute_kinds(op.name).get(name, "")
    if name in unsaved_attributes(op.name, table, program.trainable):
        return [*meaning_of(attribute, expected), f"Paddle does not save {literal(name)} in JSON."]
    key = next((key for key, slots in PARAMETER_SLOTS.items() if name in slots), None)
    if op.name == "builtin.parameter" and key:
        match attribute.plain():
            case [bool(bare)] | bool(bare) | str(bare):
                saved = json.dumps(bare if isinstance(bare, str) else int(bare), ensure_ascii=False)
                where = f"A parameter saves it bare, in {literal(key)}:"
                return [*meaning_of(attribute, expected), where, Code("json", saved)]
    return describe_constant(attribute, expected)


def _expected_kind(document: Document, op: Operation, part: Part) -> str:
    kinds = document.table(_program(document, op)).attribute_kinds(op.name)
    return kinds.get(str(part.key), "") if part.kind == "attribute" else ""


def _program(document: Document, op: Operation) -> Program:
    while op.block:
        op = op.block.op
    return next(program for program in document.source.programs if program.module is op)
