"""The requests of the extension's model view. `vscode-extension/src/view/protocol.ts` has their answers."""

import os
from typing import Any

from lsprotocol import types as lsp

from pirls.base.findings import Diagnostic, Error
from pirls.dialects.roles import given_name
from pirls.documents.document import Document
from pirls.documents.files import weights_path
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME
from pirls.ir.program import Program
from pirls.models.contents import Format
from pirls.server.buffer import Buffer
from pirls.server.commands import (
    failing_the_request,
    model_in,
    name_of,
    output_path,
    release_in,
    target_named,
)
from pirls.server.diagnostics import found_in, without_flags
from pirls.server.feature import Feature
from pirls.server.models import file_of
from pirls.server.wire import malformed, position_in
from pirls.server.worker import Rank
from pirls.targets.known import TARGETS


def _program(buffer: Buffer, params: Any) -> tuple[Document, Program] | None:
    """`program` counts from 0. An edit may have left a log with fewer."""
    number = getattr(params, "program", 0)
    if type(number) is not int or number < 0:
        raise malformed("the model view's request")
    document = buffer.document()
    programs = document.source.programs if document else ()
    return (document, programs[min(number, len(programs) - 1)]) if document and programs else None


def _op(program: Program, params: Any) -> Operation | None:
    from pirls.graph.picture import op_keys

    return next((op for op, key in op_keys(program).items() if key == getattr(params, "node", None)), None)


def graph(buffer: Buffer, params: Any, _: lsp.ClientCapabilities) -> object:
    from pirls.ide.model_view import graph_data

    chosen = _program(buffer, params)
    return chosen and graph_data(*chosen)


def overview(buffer: Buffer, params: Any, _: lsp.ClientCapabilities) -> object:
    from pirls.documents.conversion import no_program
    from pirls.documents.logs.contents import dumps_of
    from pirls.ide.model_view import problem_data, summary_data, weights_in_words

    document, found = buffer.document(), found_in(buffer)
    if document is None and not found:
        return None  # JSON of another kind
    answer: dict[str, Any] = {}
    program = None
    if chosen := _program(buffer, params):
        document, program = chosen
        if len(dumps := dumps_of(document.source)) > 1:
            dump = next(dump for dump in dumps if dump.program is program)
            answer["dump"] = f"Program {dump.number} of {len(dumps)}" + (dump.title and f": {dump.title}")
            found = [each for each in found if each.span.line in dump.lines]
        else:
            weights = weights_path(file_of(params.textDocument.uri) or "")
            found += [] if buffer.model else _of_weights(document, weights)
            answer["weights"] = weights_in_words(program, weights, found)
        answer["summary"] = summary_data(document, program)
    elif document and not found:
        found = [no_program(document)]
    if buffer.settings.complaint:
        answer["complaint"] = buffer.settings.complaint
    worded = (each._replace(message=without_flags(each.message)) for each in found)
    return answer | {"problems": problem_data(document, program, worded)}


def _of_weights(document: Document, path: str | None) -> list[Diagnostic]:
    """`edit` and `convert` take the weights beside a text too, if there are any."""
    from pirls.models.binding import weights_diagnostics

    return weights_diagnostics(document, path) if path and os.path.lexists(path) else []


def targets(buffer: Buffer, params: Any, _: lsp.ClientCapabilities) -> object:
    from pirls.targets.verdicts import verdicts

    chosen = _program(buffer, params)
    return [
        {
            "name": name,
            "title": TARGETS[name].title,
            "status": verdict["status"],
            "blockedBy": verdict["blocked_by"],
        }
        | {"reasons": [*map(without_flags, verdict["reasons"][:20])]}
        for name, verdict in (verdicts(chosen[1], chosen[0].options.opset) if chosen else {}).items()
    ]


def details(buffer: Buffer, params: Any, _: lsp.ClientCapabilities) -> object:
    from pirls.ide.op_details import op_details

    if not ((chosen := _program(buffer, params)) and (op := _op(chosen[1], params))):
        return None
    place = buffer.ranges([chosen[0].source.locate(op, NAME)])[0]
    return op_details(*chosen, op, file_of(params.textDocument.uri)) | {"range": place}


def node_at(buffer: Buffer, params: Any, _: lsp.ClientCapabilities) -> object:
    from pirls.graph.inlining import Inlining
    from pirls.graph.picture import op_keys
    from pirls.ide.model_view import op_at, op_near
    from pirls.ide.navigation import program_of

    position, document = position_in(params, "pirls/viewNodeAt"), buffer.document()
    line, column = buffer.point(position)
    if not (document and (near := op_near(document, line, column))):
        return None
    op = op_at(document, line, column)
    program = program_of(document, op or near)
    node = op and op_keys(program).get(Inlining().shown_ops(op)[0])
    return {"program": document.source.programs.index(program), "node": node}


def suspects(buffer: Buffer, params: Any, _: lsp.ClientCapabilities) -> object:
    from pirls.ide.weight_numbers import suspect_weights

    chosen = _program(buffer, params)
    try:
        return suspect_weights(*chosen, file_of(params.textDocument.uri)) if chosen else []
    except Error:  # the file is being replaced, which the overview will show
        return []


def edit(buffer: Buffer, params: Any, _: lsp.ClientCapabilities) -> object:
    """What `pirls edit` and then `pirls convert` do, from the text as it is in the editor."""
    from pirls.graph.picture import op_keys
    from pirls.models.edit.command import edit_file
    from pirls.models.edit.edits import Edits

    uri, output = params.textDocument.uri, output_path(getattr(params, "output", None))
    format = Format(
        release_in(getattr(params, "paddle", None)), target_named(getattr(params, "target", None))
    )
    with failing_the_request():
        model = model_in(buffer, name_of(uri), file_of(uri))
        keys = op_keys(model.program)
        report = edit_file(model, output, Edits(**params.edits._asdict()), format)
    before, after = report.before, report.after
    # An output that stays is made anew, if others go.
    gone = (op for op in keys if not (model.holds(op) or given_name(op) in after.outputs))
    return {
        "path": output and report.path,
        "report": output and str(report),
        "ops": {"before": before.ops, "after": after.ops},
        "dropped": [keys[op] for op in gone],
        "inputs": [*after.inputs.items()],
        "outputs": [*after.outputs.items()],
        "warnings": [*map(without_flags, report.warnings)],
    }


FEATURES = [
    Feature("pirls/viewGraph", graph, rank=Rank.PART),
    Feature("pirls/viewNodeAt", node_at, rank=Rank.PART),
    Feature("pirls/viewDetails", details, rank=Rank.PART),
    Feature("pirls/viewOverview", overview, rank=Rank.WHOLE),
    Feature("pirls/viewSuspects", suspects, rank=Rank.WHOLE),
    Feature("pirls/viewTargets", targets, on_a_copy=True),
    Feature("pirls/viewEdit", edit, on_a_copy=True),
]
