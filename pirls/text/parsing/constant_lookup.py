"""The innermost type or attribute at an offset of a statement."""

from pirls.ir.attributes import Attribute
from pirls.ir.types import Type
from pirls.text.parsing.constants import string_of, type_of, written_value
from pirls.text.parsing.grammar import BadSyntax, Node, extent, first_node, first_token, nodes
from pirls.text.parsing.heads import Extent
from pirls.text.parsing.literals import typed
from pirls.text.parsing.parts import tree_of
from pirls.text.parsing.statements import Statement


def constant_in(statement: Statement, offset: int) -> tuple[Extent, Type | Attribute] | None:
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
