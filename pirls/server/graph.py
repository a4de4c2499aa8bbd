"""The request `pirls/graph`."""

from typing import Any

from lsprotocol import types as lsp

from pirls.ide.graph import graph_at
from pirls.server.buffer import Buffer
from pirls.server.diagnostics import refuse_damaged
from pirls.server.feature import Feature
from pirls.server.wire import position_in
from pirls.server.worker import Rank


def graph(buffer: Buffer, params: Any, client: lsp.ClientCapabilities) -> dict[str, object] | None:
    position = position_in(params, "pirls/graph")
    document = buffer.document()
    if document is None or not document.source.programs:
        refuse_damaged(buffer)
    found = graph_at(document, *buffer.point(position)) if document else None
    if found is None:
        return None
    ranges = buffer.ranges([*found.places.values()])
    return {"dot": found.dot, "nodes": dict(zip(found.places, ranges, strict=True))}


FEATURES = [Feature("pirls/graph", graph, rank=Rank.PART)]
