"""What a document tells people about its sizes: shapes, rules, and why a dim has no name."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pirls.documents.document import Document
from pirls.graph.shapes import Shapes
from pirls.ir.operations import Operation, Value
from pirls.ir.program import Program

if TYPE_CHECKING:
    from pirls.analysis.sizes.rules import SizeRule
    from pirls.analysis.sizes.table import Sizes

_NAME = re.compile(r"\b[A-Z]\w*")


def shapes_in(document: Document, program: Program, most_ops: int | None = None) -> Shapes:
    """A program of more than `most_ops` has its declared dims, unless its sizes are ready."""
    from pirls.analysis.sizes.symbolic import respelled

    return Shapes(
        document.sizes(program) if most_ops is None else document.sizes_at_hand(program, most_ops),
        lambda value: [[*map(respelled, dims)] for dims in document.symbolic_shapes(value)],
    )


def plain_sizes(sizes: "Sizes", value: Value, declared: Sequence[int]) -> list[int | str | None]:
    """The value's sizes as JSON has them. A tensor that is not dense has only its declared dims."""
    found = sizes.plain(value)
    return [None if dim < 0 else dim for dim in declared] if found is None else found


def names_in(text: str) -> set[str]:
    """The names of the inputs' dims in a spelled shape or in a rule's condition."""
    return {*_NAME.findall(text)}


def all_rules(sizes: "Sizes") -> list["SizeRule"]:
    """The size rules, with one that never holds for each demand that no size meets."""
    from pirls.analysis.sizes.rules import RELATION_WORDS, SizeRule

    never = []
    for clash in sizes.clashes:
        if not clash.is_met_by_tiny:
            left, right = sizes.sides_of(clash)
            wanted = RELATION_WORDS[clash.comparison.relation] + right
            never.append(SizeRule("False", f"{left} must be {wanted}, which no size allows", clash.op))
    return [*sizes.rules, *never]


def unnamed_dims(sizes: "Sizes", value: Value) -> Iterator[tuple[str, Operation]]:
    """Why some dims are `?`, in words that the name of the op completes."""
    from pirls.analysis.sizes.reasoning import cause_of

    axes: dict[tuple[str, Operation], list[str]] = {}
    for axis, dim in enumerate(sizes.dims_of(value) or ()):
        if (cause := cause_of(dim)) and cause.op.block:  # an undefined value has no op to name
            axes.setdefault((cause.kind, cause.op), []).append(str(axis))
    for (kind, op), [*others, last] in axes.items():
        subject = f"dims {', '.join(others)} and {last}" if others else f"dim {last}"
        if kind == "data":
            yield f"{subject} {'depend' if others else 'depends'} on the data, because of", op
        else:
            yield f"{subject} {'are' if others else 'is'} not known after", op
