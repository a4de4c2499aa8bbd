"""The code lens on a pass, and the request `pirls/passDiff` that its command sends."""

from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from pirls.base.findings import Error
from pirls.ide.passes import lenses, pass_diff
from pirls.server.buffer import Buffer
from pirls.server.feature import Feature
from pirls.server.wire import keyword_parameter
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


def wants_lenses(params: lsp.InitializeParams) -> bool:
    """A lens is of no use to a client that lacks its command."""
    options = params.initialization_options
    return isinstance(options, dict) and options.get("passDiff") is True


FEATURES = [Feature("pirls/passDiff", diff, rank=Rank.WHOLE)]
LENS = Feature(lsp.TEXT_DOCUMENT_CODE_LENS, code_lens, rank=Rank.WHOLE)
