"""What the thing under the cursor is."""

import json
from collections.abc import Sequence
from heapq import nsmallest
from typing import TYPE_CHECKING, NamedTuple

from pirls.analysis.constants import spell_constant
from pirls.analysis.kernels import kernel_literal
from pirls.analysis.sharing import first_writer
from pirls.analysis.values import Values
from pirls.base.spans import Span
from pirls.base.wording import counted
from pirls.dialects.explanations import attribute_explanation
from pirls.dialects.placement import is_kernel, original_name
from pirls.dialects.spelling import spell_type
from pirls.documents.document import Document, Options
from pirls.ide.constants import describe_constant, meaning_of
from pirls.ide.description import Code, Description, bullets, literal
from pirls.ide.json_nodes import PARAMETER_SLOTS, describe_key, describe_node
from pirls.ide.navigation import mention_at, origin_of, program_of, value_of
from pirls.ide.ops import describe_attribute_name, describe_op, describe_value
from pirls.ide.sizes import describe_sizes
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Operation, Unresolved, Value
from pirls.ir.problems import NAME, Part
from pirls.serial.omissions import unsaved_attributes

if TYPE_CHECKING:
    from pirls.serial.source import JsonSource
    from pirls.text.source import TextSource

_LONGEST_CONSTANT = 110
_MOST_USERS = 5
_MOST_SEARCHED = 200  # of a value's uses, for the first users
_CAVEAT = "From this line alone: the file is being read."
_LONGEST_LINE = 10_000  # a longer one may itself be slow to read


class Hover(NamedTuple):
    span: Span
    description: Description


def hover_at(document: Document, line: int, column: int) -> Hover | None:
    if document.source.form == "json":
        return _in_json(document, document.source, line, column)
    return _in_text(document, document.source, line, column)


def _in_text(document: Document, source: "TextSource", line: int, column: int) -> Hover | None:
    pointed = source.part_at(line, column)
    if found := source.constant_at(line, column):
        span, constant = found
        if pointed and pointed[1].kind == "attribute" and isinstance(constant, Attribute):
            op, part = pointed
            return Hover(
                span,
                [
                    *_name_value(op, str(part.key), constant),
                    *_describe_attribute(document, op, str(part.key), constant),
                ],
            )
        return Hover(span, describe_constant(constant))
    if pointed and (description := _describe_part(document, *pointed)):
        return Hover(source.locate(*pointed), description)
    return None


def _in_json(document: Document, source: "JsonSource", line: int, column: int) -> Hover | None:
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
    program = program_of(document, op)
    table = document.table(program)
    match part:
        case Part("name") if op.block and op.name:
            return [*describe_op(op.name, table, op), *_describe_origin(document, op)]
        case Part("attribute_name", str(name)):
            return describe_attribute_name(original_name(op), name, table)
    if value := value_of(op, part):
        return [
            *describe_value(value, table),
            *describe_sizes(document, program, value),
            *_describe_life(document, value),
        ]
    return ["The null value: this operand is left out."] if part.kind == "operand" else None


def _mention(document: Document, op: Operation) -> str:
    where = f" on line {document.source.locate(op, NAME).line + 1}" if document.source.form == "text" else ""
    return literal(original_name(op)) + where


def _describe_origin(document: Document, op: Operation) -> Description:
    origin = origin_of(document, op)
    words = "It gives the operands of" if op.name == "cf.tuple_pop" else "Its forward op is"
    return [f"{words} {_mention(document, origin)}."] if origin else []


def _name_value(op: Operation, name: str, attribute: Attribute) -> Description:
    """What the value of an enum means."""
    meaning = attribute_explanation(original_name(op), name)[1].get(value := str(attribute.value))
    return [f"{literal(value)}: {meaning}."] if meaning else []


def _describe_life(document: Document, value: Value) -> Description:
    """What a value holds, and where it goes."""
    if isinstance(value, Unresolved):
        return []
    constant = kernel_literal(value) if is_kernel(value.op) else Values().constant_of(value)
    held = [] if constant is None else [f"Constant: {literal(spell_constant(constant, _LONGEST_CONSTANT))}"]
    if not value.uses:
        return [*held, "Not used."]
    if len(value.uses) <= _MOST_SEARCHED and (writer := first_writer(value)):
        how = "Overwritten in place" if value in writer.operands else "May be overwritten through a view,"
        held.append(f"{how} by {_mention(document, writer)}.")
    users = list(dict.fromkeys(value.uses[:_MOST_SEARCHED]))
    if document.source.form == "text":
        statements = document.source.unit_of(value.op).statements
        first = nsmallest(_MOST_USERS, users, key=lambda user: statements[user].line)
        listed = [f"{literal(user.name)} on line {statements[user].line + 1}" for user in first]
    else:
        listed = [literal(user.name) for user in users[:_MOST_USERS]]
    if len(value.uses) > _MOST_SEARCHED:
        listed.append("and more")
    elif len(users) > len(listed):
        listed.append(f"and {counted(len(users) - len(listed), 'more op')}")
    return [*held, f"{counted(len(value.uses), 'use')}:", bullets(listed)]


def _describe_attribute(document: Document, op: Operation, name: str, attribute: Attribute) -> Description:
    """An op's attribute, or an element of it."""
    program = program_of(document, op)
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
    kinds = document.table(program_of(document, op)).attribute_kinds(op.name)
    return kinds.get(str(part.key), "") if part.kind == "attribute" else ""


def hover_in_line(lines: Sequence[str], options: Options, line: int, column: int) -> Hover | None:
    """What one line says by itself, for a file that is still being read."""
    header = lines[0] if lines[0].startswith("//") else ""  # it may state the release
    if len(header) + len(lines[line]) > _LONGEST_LINE:
        return None
    document = Document(f"{header}\n{lines[line]}", options, "text")
    found = hover_at(document, 1, column)
    if found is None or document.source.errors():  # the next line may hold the rest
        return None
    description = found.description
    mention = mention_at(document, 1, column)
    if mention and mention.span == found.span:  # its uses and its definition are in other lines
        value = mention.value
        if mention.defines and value.op.types_are_stated:
            description = describe_value(value, document.table(program_of(document, value.op)))
        elif not mention.defines and (stated := value.op.operand_types):
            type = stated[value.op.operands.index(value)]
            description = [
                f"{literal(value.label)} is used here as",
                Code("pir", spell_type(type, exact=True)),
            ]
        else:
            return None
    return Hover(found.span._replace(line=line, end_line=line), [*description, _CAVEAT])
