"""Where the parts of an op are within its statement. Worked out on demand, since few lines need it."""

import re
from functools import lru_cache

from pirls.base.caches import content_cache
from pirls.base.findings import BadSyntax
from pirls.ir.attributes import Attribute
from pirls.ir.problems import NAME, Part
from pirls.ir.types import Type
from pirls.text.parsing.constants import string_of, type_of, written_value
from pirls.text.parsing.grammar import (
    Node,
    child,
    extent,
    first_node,
    first_token,
    nodes,
    parse,
    with_ones,
)
from pirls.text.parsing.heads import VALUE, Extent, head_of
from pirls.text.parsing.literals import typed
from pirls.text.parsing.statements import Statement

# A layer's lines differ from the next layer's only in the numbers of values and of names.
_NUMBERED = re.compile(r'%\d+|:"[\w./@]+"')
_QUOTED_KEY = re.compile(r'"\s*(?::|//)')


@lru_cache(maxsize=256)
def tree_of(text: str) -> Node | None:
    """The statement's tree, if the grammar takes it."""
    try:
        line = parse(text, "line")
    except BadSyntax:
        return None
    return first_node(line) if line.children else None


def head_parts(statement: Statement) -> dict[Part, Extent]:
    """The places of an op's name and values, which need no parse."""
    return _head_parts(statement.text, len(statement.operands))


@lru_cache(maxsize=16)  # for the many findings that one line may have
def _head_parts(text: str, operand_count: int) -> dict[Part, Extent]:
    head = head_of(text)
    parts = {NAME: head.name}
    parts.update((Part("result", index), found) for index, found in enumerate(head.results))
    operands = head.operands[:operand_count]
    parts.update((Part("operand", index), found) for index, found in enumerate(operands))
    return parts


@lru_cache(maxsize=16)
def parsed_parts(text: str) -> dict[Part, Extent]:
    """The places of an op's attributes and types, and then of the lists that hold them."""
    if not _QUOTED_KEY.search(text):
        text = _NUMBERED.sub(lambda found: with_ones(found[0]), text)
    return _parsed_parts(text)


@content_cache(4096)
def _parsed_parts(text: str) -> dict[Part, Extent]:
    op = tree_of(text)
    if op is None or op.data != "op":
        return {}
    parts: dict[Part, Extent] = {}
    attributes = child(op, "attributes") or next(op.find_data("attributes"), None)
    for attribute in nodes(attributes, "attribute") if attributes else ():
        key, value = (*nodes(attribute, "key", "value", "bare"), attribute)[:2]  # 2023's may be empty
        try:
            name = string_of(first_token(key))
        except BadSyntax:
            continue
        parts[Part("attribute_name", name)], parts[Part("attribute", name)] = extent(key), extent(value)
    if (signature := child(op, "signature", "branch")) and child(signature, "types"):
        *operands, results = (nodes(types, "type") for types in nodes(signature, "types"))
        for index, type in enumerate(operands[0] if operands else ()):
            parts[Part("operand_type", index)] = extent(type)
        parts.update((Part("result_type", index), extent(type)) for index, type in enumerate(results))
    defined, used = (*nodes(op, "results", "operands", "loop_operands"), op)[:2]
    parts[Part("results")], parts[Part("operands")] = extent(defined), extent(used)
    if attributes:
        parts[Part("attributes")] = extent(attributes)
    return parts


def part_at_offset(statement: Statement, offset: int) -> Part | None:
    def among(parts: dict[Part, Extent]) -> Part | None:
        return next((part for part, (start, end) in parts.items() if start <= offset < end), None)

    return among(head_parts(statement)) or among(parsed_parts(statement.text))


def extent_of(statement: Statement, part: Part) -> Extent:
    """The place of a part in its statement, or of the nearest thing if the text lacks it."""
    if statement.kind != "op":
        return statement.indent, len(statement.text.rstrip())
    if part.kind not in ("name", "result", "operand") and (found := parsed_parts(statement.text).get(part)):
        return found
    parts = head_parts(statement)
    value = Part("operand" if part.kind.startswith("operand") else "result", part.key)
    return (parts.get(value) if isinstance(part.key, int) else None) or parts[NAME]


def argument_extent(statement: Statement, position: int) -> Extent:
    """The place of the name of one of the arguments on a line."""
    tree = tree_of(statement.text)
    if tree is not None and not statement.details.syntax_error:
        return extent(first_token(nodes(tree, "argument")[position]))
    return [match.span() for match in re.finditer(VALUE, statement.text)][position]


def constant_in(statement: Statement, offset: int) -> tuple[Extent, Type | Attribute] | None:
    """The innermost type or attribute at an offset of a statement, with its place."""
    node, text = tree_of(statement.text), statement.text
    found: tuple[Extent, Type | Attribute] | None = None
    known: Attribute | None = None  # what the op made of the next value on the way down
    try:
        while node is not None and node.data != "extras":
            inner = _child_at(node, offset)
            if node.data == "attribute" and statement.op:
                known = statement.op.attributes.get(string_of(first_token(node)))
            elif node.data == "type":
                found = extent(node), type_of(node, text)
            elif node.data == "value":
                known = known or typed(written_value(node, text), "", "opaque")
                found = extent(node), known
                if known.kind == "intarray":
                    break
                if first_node(node).data != "list":
                    known = None
            elif node.data == "list" and known and inner:
                known = known.value[nodes(node, "value").index(inner)] if known.kind == "array" else None
            node = inner
    except BadSyntax:
        return None
    return found


def _child_at(node: Node, offset: int) -> Node | None:
    for inner in node.children:
        if not isinstance(inner, str) and inner.children and extent(inner)[0] <= offset < extent(inner)[1]:
            return inner
    return None
