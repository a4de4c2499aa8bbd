"""What hover says of a value's sizes."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pirls.dialects.roles import given_name, role_of
from pirls.documents.document import Document
from pirls.documents.shapes import all_rules, names_in, shapes_in, unnamed_dims
from pirls.graph.shapes import Shapes, spell_shape
from pirls.ide.description import Description, bullets, literal
from pirls.ir.operations import Operation, Unresolved, Value, best_type
from pirls.ir.problems import NAME
from pirls.ir.program import Program
from pirls.ir.types import Vector

if TYPE_CHECKING:
    from pirls.analysis.sizes.table import Sizes

_MOST_OPS_AWAITED = 4000  # about a tenth of a second, in which no edit is taken in
_MOST_RULES = 8
_MOST_SEARCHED = 200  # of the inputs
_ROUNDINGS = {"⌈": "`⌈a⌉` rounds up", "⌊": "`⌊a⌋` rounds down"}
_PRODUCT = re.compile(r"[^\s,]*\*[^\s,]*")  # which Markdown would take for emphasis


def describe_sizes(document: Document, program: Program, value: Value) -> Description:
    """A value's named sizes and their rules, or nothing if its type says it all."""
    if isinstance(value, Unresolved) or value.op.broken:
        return []
    shapes = shapes_in(document, program, _MOST_OPS_AWAITED)
    sizes, text = shapes.sizes, shapes.typed(value)
    causes = [*unnamed_dims(sizes, value)] if sizes and "?" in text else []
    if text == Shapes().typed(value) and (program.fragment or not causes):
        return []
    if not isinstance(best_type(value), Vector):
        text = spell_shape(shapes.dims(value) or ())
    is_input = role_of(value.op) == "input"
    notes = [*_origins(sizes, shapes, names_in(text))] if sizes and not is_input else []
    notes += (words for sign, words in _ROUNDINGS.items() if sign in text)
    title = "Paddle's symbolic shape" if document.symbolic_shapes(value) else "Sizes"
    return [
        f"{title}: {literal(text)}" + (f", where {'; '.join(notes)}." if notes else ""),
        *(f"{words[0].upper()}{words[1:]} {_place(document, op)}." for words, op in causes),
        *(_rules(document, sizes, names_in(text)) if sizes and is_input else ()),
    ]


def _origins(sizes: "Sizes", shapes: Shapes, names: set[str]) -> Iterator[str]:
    """The inputs that have these names among their dims."""
    for value in sizes.inputs[:_MOST_SEARCHED]:
        if names and names & names_in(shape := spell_shape(shapes.dims(value) or ())):
            names = names - names_in(shape)
            yield f"the input {literal(given_name(value.op))} is {literal(shape)}"


def _rules(document: Document, sizes: "Sizes", names: set[str]) -> Description:
    rules = [rule for rule in all_rules(sizes) if names & names_in(rule.text)]
    listed = [
        f"{_PRODUCT.sub(lambda found: literal(found[0]), rule.text)}; set by {_place(document, rule.op)}"
        for rule in rules[:_MOST_RULES]
    ]
    listed += [f"and {len(rules) - len(listed):,} more"] * (len(rules) > len(listed))
    return ["Rules:", bullets(listed)] if listed else []


def _place(document: Document, op: Operation) -> str:
    line, column, *_ = document.source.locate(op, NAME)
    in_line = f", column {column + 1}" if document.source.form == "json" else ""
    return f"{literal(op.name)} on line {line + 1}{in_line}"
