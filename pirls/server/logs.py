"""The code lens on a pass, and the requests `pirls/passDiff`, `pirls/passes` and `pirls/opHistory`."""

from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from pirls.base.findings import Error
from pirls.ide.pass_diffs import lenses, pass_diff
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME
from pirls.server.buffer import Buffer
from pirls.server.feature import Feature
from pirls.server.wire import keyword_parameter, position_in
from pirls.server.worker import Rank


def code_lens(buffer: Buffer, params: lsp.CodeLensParams, _: lsp.ClientCapabilities) -> list[lsp.CodeLens]:
    document = buffer.document()
    found = lenses(document) if document else []
    uri = params.text_document.uri
    return [
        lsp.CodeLens(
            range, lsp.Command(lens.title, "pirls.showPassDiff", arguments=[{"uri": uri, "pass": lens.run}])
        )
        for lens, range in zip(found, buffer.ranges([lens.span for lens in found]), strict=True)
    ]


def diff(buffer: Buffer, params: Any, _: lsp.ClientCapabilities) -> dict[str, str] | None:
    number = keyword_parameter(params)
    if type(number) is not int:
        raise JsonRpcInvalidParams("`pass` must be the number of a pass, counted from 1")
    if (style := getattr(params, "style", "exact")) not in ("exact", "brief"):
        raise JsonRpcInvalidParams('`style` must be "exact" or "brief"')
    document = buffer.document()
    try:
        return pass_diff(document, number, brief=style == "brief")._asdict() if document else None
    except Error as error:
        raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None


def changing_passes(buffer: Buffer, _: Any, client: lsp.ClientCapabilities) -> list[dict[str, object]]:
    document = buffer.document()
    found = lenses(document) if document else []
    return [
        {"pass": lens.run, "name": lens.name, "ops": lens.counts, "range": range}
        for lens, range in zip(found, buffer.ranges([lens.span for lens in found]), strict=True)
    ]


def op_history(buffer: Buffer, params: Any, _: lsp.ClientCapabilities) -> dict[str, object] | None:
    from pirls.documents.logs.history import Step, history_of, op_on_line
    from pirls.documents.logs.telling import tell

    position = position_in(params, "pirls/opHistory")
    document = buffer.document()
    if not (document and (op := op_on_line(document, position.line)) and (history := history_of(document))):
        return None

    def places(ops: list[Operation]) -> list[dict[str, object]]:
        ranges = buffer.ranges([document.source.locate(each, NAME) for each in ops])
        return [{"name": each.name, "range": range} for each, range in zip(ops, ranges, strict=True)]

    def told(step: Step) -> dict[str, object]:
        sides = {"before": places(step.before), "after": places(step.after)}
        return {"pass": step.number, "text": tell(step, str), **sides}

    return {"earlier": [*map(told, history.earlier(op))], "later": [*map(told, history.later(op))]}


def wants_lenses(params: lsp.InitializeParams) -> bool:
    """A lens is of no use to a client that lacks its command."""
    options = params.initialization_options
    return isinstance(options, dict) and options.get("passDiff") is True


FEATURES = [
    Feature("pirls/passDiff", diff, rank=Rank.WHOLE),
    Feature("pirls/passes", changing_passes, rank=Rank.WHOLE),
    Feature("pirls/opHistory", op_history, rank=Rank.WHOLE),
]
LENS = Feature(lsp.TEXT_DOCUMENT_CODE_LENS, code_lens, rank=Rank.WHOLE)
