"""What the model view shows of the selected op."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pirls.analysis.layers import layer_path
from pirls.base.pacing import paced
from pirls.base.wording import shortened
from pirls.dialects.effects import is_in_place
from pirls.dialects.explanations import op_explanation
from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import original_name
from pirls.dialects.roles import PARAMETER, given_name, role_of
from pirls.dialects.spelling import spell_attribute
from pirls.documents.document import Document, labels_of
from pirls.documents.shapes import shapes_in
from pirls.graph.brief import is_bookkeeping, settings
from pirls.graph.inlining import Inlining, operand_ports, short_name
from pirls.graph.picture import op_keys, title_of
from pirls.ide.weight_numbers import weight_details
from pirls.ir.operations import Argument, Block, Operation, Unresolved, Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor

_MOST_LISTED = 50
_LONGEST_VALUE = 300
_PLAIN_PORTS = ("x", "y", "input")  # which would be poor names for outputs


def op_details(document: Document, program: Program, op: Operation, model: str | None) -> dict[str, Any]:
    """`model` is the file beside which the weights lie."""
    table, labels = document.table(program), labels_of(document, program)
    inlining, keys, shapes = Inlining(), op_keys(program), shapes_in(document, program)

    def label(value: Value) -> str:
        return labels.get(value, value.label)

    def links(ops: Iterator[Operation]) -> list[dict[str, str]]:
        distinct = [other for other in dict.fromkeys(ops) if other in keys and other is not op]
        return [{"node": keys[other], "title": title_of(other)} for other in distinct[:_MOST_LISTED]]

    def sources(value: Value) -> Iterator[Operation]:
        elements = (each for each in inlining.elements(value) if not isinstance(each, Unresolved))
        return (each.op for each in elements if not inlining.is_inside(each))

    operands = [
        {
            "port": port.name if port else "",
            "text": shortened(inlining.spell(value, label), _LONGEST_VALUE),
            "type": shortened(shapes.short(value), _LONGEST_VALUE),
            "links": links(sources(value)),
        }
        for value, port in zip(op.operands[:_MOST_LISTED], operand_ports(op, table), strict=False)
        if value
    ]
    signature = table.signature(original_name(op))
    ports = signature.results if signature and len(signature.results) == len(op.results) else ()
    results = [
        {
            "port": ports[index].name if ports else "",
            "text": label(value),
            "type": shortened(shapes.short(value), _LONGEST_VALUE),
            "links": links(shown for user in value.uses for shown in inlining.shown_ops(user)),
            "canCut": _can_cut(value, program.block) and not role_of(op),
        }
        for index, value in enumerate(op.results[:_MOST_LISTED])
    ]
    chosen = settings(op, table)
    attributes = [
        {"name": name, "text": shortened(spell_attribute(value), _LONGEST_VALUE), "isChosen": name in chosen}
        for name, value in sorted(op.attributes.items(), key=lambda entry: is_bookkeeping(entry[0]))
    ]
    read = (value.op for operand in op.operands[:_MOST_LISTED] for value in inlining.elements(operand))
    parameters = [each for each in dict.fromkeys([op, *read]) if each.name == PARAMETER and each in keys]
    return {
        "title": title_of(op),
        "name": op.name,
        "givenName": given_name(op),
        "explanation": op_explanation(original_name(op)),
        "layer": "/".join(layer_path(op)),
        "operands": operands,
        "results": results,
        "attributes": attributes,
        "weights": [*weight_details(document, program, parameters, model)],
        "endBefore": _ending_before(op, table, inlining, label, keys) if op.block is program.block else None,
    }


def _ending_before(
    op: Operation,
    table: OpTable,
    inlining: Inlining,
    label: Callable[[Value], str],
    keys: Mapping[Operation, str],
) -> dict[str, Any] | None:
    """The computed values that would become outputs, and the outputs that would go with the op."""
    added = {}
    for operand, port in zip(op.operands, operand_ports(op, table), strict=True):
        for value in inlining.elements(operand):
            if _can_cut(value, op.block) and not (inlining.is_inside(value) or role_of(value.op)):
                is_telling = port and value is operand and port.name not in _PLAIN_PORTS
                added[value] = port.name if port and is_telling else short_name(value.op).strip("_")
    if not added or role_of(op):
        return None
    removed = [given_name(later) for later in _downstream(op) if role_of(later) == "output"]
    outputs = [{"value": label(value), "node": keys[value.op], "name": name} for value, name in added.items()]
    return {"added": outputs, "removed": removed}


def _can_cut(value: Value, block: Block | None) -> bool:
    is_result = not isinstance(value, Argument | Unresolved)
    return is_result and value.op.block is block and isinstance(best_type(value), DenseTensor)


def _downstream(op: Operation) -> Iterator[Operation]:
    """The later ops of its block that depend on it, also by way of memory that one of them overwrites."""
    assert op.block
    reached = {*op.results}
    for later in paced(op.block.ops[op.block.ops.index(op) + 1 :]):
        nested = [later, *later.walk()]
        if any(value in reached for each in nested for value in each.operands):
            yield later
            written = (value for each in nested if is_in_place(each.name) for value in each.operands[:1])
            reached.update(later.results, filter(None, written))
