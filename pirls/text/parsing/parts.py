"""Where the parts of an op are within its statement. Worked out on demand, since few lines need it."""

import re
from functools import lru_cache

from pirls.base.caches import content_cache
from pirls.ir.problems import NAME, Part
from pirls.text.parsing.constants import string_of
from pirls.text.parsing.grammar import (
    BadSyntax,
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
    """The name and the values, which need no parse."""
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
    """The attributes and types, then the lists that hold them."""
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
    if (typed := child(op, "signature", "branch")) and child(typed, "types"):
        *operands, results = (nodes(types, "type") for types in nodes(typed, "types"))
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
    """Where the text lacks the part, the nearest thing that it has."""
    if statement.kind != "op":
        return statement.indent, len(statement.text.rstrip())
    if part.kind not in ("name", "result", "operand") and (found := parsed_parts(statement.text).get(part)):
        return found
    parts = head_parts(statement)
    value = Part("operand" if part.kind.startswith("operand") else "result", part.key)
    return (parts.get(value) if isinstance(part.key, int) else None) or parts[NAME]


def argument_extent(statement: Statement, position: int) -> Extent:
    """Of the name of one of the arguments on a line."""
    tree = tree_of(statement.text)
    if tree is not None and not statement.details.syntax_error:
        return extent(first_token(nodes(tree, "argument")[position]))
    return [match.span() for match in re.finditer(VALUE, statement.text)][position]
