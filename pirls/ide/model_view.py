"""What the model view shows of a whole program: its graph and its overview."""

import os
from collections.abc import Iterable
from typing import Any

from pirls.analysis.layers import layer_path
from pirls.analysis.liveness import holds_weight
from pirls.base.findings import Diagnostic, Error
from pirls.base.pacing import paced
from pirls.base.wording import counted, counted_bytes
from pirls.dialects.placement import original_name
from pirls.dialects.roles import given_name, role_of
from pirls.documents.document import Document, labels_of
from pirls.documents.shapes import shapes_in
from pirls.documents.summary import as_plain, summarise
from pirls.graph.families import family_of
from pirls.graph.inlining import Inlining, own_name
from pirls.graph.picture import op_keys, picture_of, title_of
from pirls.ide.navigation import mention_at
from pirls.ir.operations import Operation
from pirls.ir.program import Program
from pirls.weights.parameters import saved_parameters

_GRAVITY = ("error", "warning", "hint")
_OF_WEIGHTS = "weights"  # is in the name of each rule about them


def graph_data(document: Document, program: Program) -> dict[str, Any]:
    labels, inlining = labels_of(document, program), Inlining()
    picture = picture_of(program, document.table(program), labels, shapes_in(document, program))

    def names(op: Operation) -> list[str]:
        """The names by which a search finds an op."""
        inside = [
            each for operand in op.operands for each in inlining.elements(operand) if inlining.is_inside(each)
        ]
        own = [op.name, own_name(op), *(labels[value] for value in op.results), "/".join(layer_path(op))]
        return [
            *filter(None, own),
            *(own_name(value.op) for value in inside if holds_weight(value.op)),
            *(labels[value] for value in inside),
        ]

    nodes = [
        {"key": key, "parent": parent, "kind": kind, "title": title, "lines": lines}
        | ({"names": names(op), "family": family_of(original_name(op))} if op else {})
        for key, parent, kind, title, lines, op in paced(picture.nodes)
    ]
    return {"nodes": nodes, "edges": [[*edge] for edge in picture.edges]}


def problem_data(
    document: Document | None, program: Program | None, found: Iterable[Diagnostic]
) -> list[dict[str, Any]]:
    """The problems, gravest first, each with the key of its node. The hints of a rule count as one."""
    ordered = sorted(found, key=lambda each: _GRAVITY.index(each.severity))
    keys, inlining = op_keys(program) if program else {}, Inlining()
    problems = document.problems(program, with_sizes=True) if document and program else ()
    others = {(each.rule, each.op): each.others for each in problems if each.others}
    listed: dict[object, dict[str, Any]] = {}
    for each in paced(ordered):
        new = {"severity": each.severity, "rule": each.rule, "message": each.message, "count": 0}
        entry = listed.setdefault(each.rule if each.severity == "hint" else each, new)
        entry["count"] += 1
        if entry["count"] == 1 and document and any(each.span):
            op = op_at(document, *each.span[:2])
            entry["node"] = op and keys.get(inlining.shown_ops(op)[0])
            entry["others"] = [keys[other] for other in others.get((each.rule, op), ())] if op else []
    return [*listed.values()]


def op_at(document: Document, line: int, column: int) -> Operation | None:
    """The op at a place in JSON, or the op of that line in text."""
    source = document.source
    if source.form == "text":
        return source.statements[source.index_at(line)].op
    pointed = source.part_at(line, column)
    return pointed[0] if pointed and pointed[0].block else None


def op_near(document: Document, line: int, column: int) -> Operation | None:
    """The op that defines the value under the cursor, else the one that it is in, else the next."""
    if (mention := mention_at(document, line, column)) and mention.value.op.block:
        return mention.value.op
    if document.source.form == "json":
        pointed = document.source.part_at(line, column)
        ops = (op for program in document.source.programs for op in program.walk())
        return pointed[0] if pointed and pointed[0].block else next(ops, None)
    source = document.source
    index = source.index_at(line)
    nearest = (*range(index, len(source.statements)), *reversed(range(index)))
    return next(filter(None, (source.statements[position].op for position in nearest)), None)


def weights_in_words(program: Program, weights: str | None, found: Iterable[Diagnostic]) -> dict[str, str]:
    """`found` has the diagnostics of the file at the path `weights`."""
    count = len(saved_parameters(program))
    name = os.path.basename(weights or "")
    if faults := [each.severity for each in found if _OF_WEIGHTS in each.rule]:
        state = "are missing" if not os.path.lexists(weights or "") else "have a problem"
        return {"severity": min(faults, key=_GRAVITY.index), "text": f"The weights {state}."}
    if not count:
        return {"severity": "sound", "text": "It needs no weights."}
    if not (weights and os.path.isfile(weights)):
        return {
            "severity": "hint",
            "text": f"No weights were checked. Put its {name or '.pdiparams file'} beside it.",
        }
    from pirls.models.misfits import weights_misfit

    if weights_misfit(program, weights):  # its rule is turned off, or the program could not be read whole
        return {"severity": "hint", "text": f"{name} was not found to fit it."}
    size = counted_bytes(os.path.getsize(weights)).rpartition("(")[2].rstrip(")")
    return {"severity": "sound", "text": f"The weights fit: {counted(count, 'tensor')} in {name}, {size}."}


def summary_data(document: Document, program: Program) -> dict[str, Any] | None:
    """What `info` says, but for the targets, which take longest. None if the program could not be read."""
    try:
        summary = summarise(document, "", only=program, with_targets=False)
    except Error:
        return None
    data, keys = as_plain(summary), op_keys(program)
    nodes: dict[object, str] = {
        (role_of(op), given_name(op)): keys[op] for op in program.block.ops if role_of(op)
    }
    for role, ports in (("input", summary.inputs), ("output", summary.outputs)):
        for plain, port in zip(data[f"{role}s"], ports, strict=True):
            plain |= {"spelled": port.spelled, "remarks": port.remarks, "node": nodes.get((role, port.name))}
    for plain, rule in zip(data["size_rules"], summary.size_rules, strict=True):
        plain |= {"title": title_of(rule.op), "node": keys.get(rule.op)}
    return data
