"""What the model view shows of the selected op."""

import math
from collections.abc import Iterator
from copy import copy
from typing import Any

from pirls.analysis.layers import layer_path
from pirls.analysis.liveness import holds_weight
from pirls.base.findings import Error
from pirls.base.wording import shortened
from pirls.dialects.explanations import op_explanation
from pirls.dialects.roles import PARAMETER
from pirls.dialects.spelling import spell_attribute
from pirls.documents.document import Document
from pirls.documents.labels import labels_of
from pirls.documents.shapes import shapes_in
from pirls.graph.brief import is_bookkeeping, settings
from pirls.graph.inlining import Inlining, operand_ports, own_name
from pirls.graph.picture import op_keys, title_of
from pirls.ir.lowering import original_name
from pirls.ir.operations import Operation, Unresolved, Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor
from pirls.ir.weight import Weight
from pirls.models.binding import Binding, weights_file_of

_MOST_LISTED = 50
_LONGEST_VALUE = 300
_CODES = {"f32": "f", "f64": "d", "i8": "b", "ui8": "B", "i16": "h", "i32": "i", "i64": "q"}
_SAMPLE = 1 << 18  # numbers, since a request for more would keep the selection waiting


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
            "canCut": op.block is program.block and isinstance(best_type(value), DenseTensor),
        }
        for index, value in enumerate(op.results[:_MOST_LISTED])
    ]
    chosen = settings(op, table)
    attributes = [
        {"name": name, "text": shortened(spell_attribute(value), _LONGEST_VALUE), "isChosen": name in chosen}
        for name, value in sorted(op.attributes.items(), key=lambda entry: is_bookkeeping(entry[0]))
    ]
    read = (value.op for operand in op.operands[:_MOST_LISTED] for value in inlining.elements(operand))
    return {
        "title": title_of(op),
        "name": op.name,
        "explanation": op_explanation(original_name(op)),
        "layer": "/".join(layer_path(op)),
        "operands": operands,
        "results": results,
        "attributes": attributes,
        "weights": [
            *_weights([*filter(holds_weight, dict.fromkeys([op, *read]))], document, program, keys, model)
        ],
    }


def _weights(
    ops: list[Operation], document: Document, program: Program, keys: dict[Operation, str], model: str | None
) -> Iterator[dict[str, str]]:
    bound = copy(program)  # the file may change, so the open document keeps no pointer into it
    bound.weights = {}
    binding = Binding(document, bound, model or "", weights_file_of(model))
    for op in (op for op in ops if op.name == PARAMETER and op in keys):
        try:
            text = _numbers(binding.weight_of(op))
        except Error:
            text = "unknown, since the weights file is missing or does not fit"
        yield {"name": own_name(op), "text": text}


def _numbers(weight: Weight) -> str:
    code, count = _CODES.get(weight.type.dtype.kind), math.prod(weight.type.dims)
    if not (code and count):
        return str(weight.type)
    numbers = memoryview(next(weight.chunks())).cast(code)[:_SAMPLE]  # type: ignore[call-overload]
    first = ", ".join(f"{number:.4g}" for number in numbers[:4]) + (", …" if count > 4 else "")
    finite = [*filter(math.isfinite, numbers)]
    extent = [f"{min(finite):.4g} to {max(finite):.4g}"] if finite else []
    extent += [f"{len(numbers) - len(finite):,} not finite"] if len(finite) < len(numbers) else []
    part = f" in the first {len(numbers):,}" if len(numbers) < count else ""
    return f"[{first}]; {', '.join(extent)}{part}" if count > 1 else first
