"""`pirls/opAt` and `pirls/opRange`, which find one op in both forms of a model.

An op is the nth of its name. That outlives most edits of the text, unlike its place among all ops.
"""

from typing import Any

from lsprotocol import types as lsp

from pirls.base.pacing import paced
from pirls.documents.document import Document
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME
from pirls.server.buffer import Buffer
from pirls.server.feature import Feature
from pirls.server.wire import malformed, position_in
from pirls.server.worker import Rank


def op_at(buffer: Buffer, params: Any, client: lsp.ClientCapabilities) -> dict[str, object] | None:
    position = position_in(params, "pirls/opAt")
    document = buffer.document()
    if document is None or any(error.severity == "error" for error in document.source.errors()):
        return None  # it has no other form
    if found := document.source.part_at(*buffer.point(position)):
        op = found[0]
        if op in (namesakes := _named(document, op.name)):
            return {"name": op.name, "nth": namesakes.index(op)}
    return None


def op_range(buffer: Buffer, params: Any, client: lsp.ClientCapabilities) -> lsp.Range | None:
    name, nth = getattr(params, "name", None), getattr(params, "nth", None)
    if not (isinstance(name, str) and isinstance(nth, int) and nth >= 0):
        raise malformed("pirls/opRange")
    document = buffer.document()
    if document is None or nth >= len(namesakes := _named(document, name)):
        return None
    return buffer.ranges([document.source.locate(namesakes[nth], NAME)])[0]


def _named(document: Document, name: str) -> list[Operation]:
    return [op for program in document.source.programs for op in paced(program.walk()) if op.name == name]


FEATURES = [Feature("pirls/opAt", op_at, rank=Rank.PART), Feature("pirls/opRange", op_range, rank=Rank.PART)]
