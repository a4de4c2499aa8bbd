"""Loads what the first file will need: the grammar, the op catalog, the shape functions and converters."""

from lsprotocol import types as lsp

from pirls.server.buffer import Buffer
from pirls.server.diagnostics import diagnose
from pirls.server.positions import Encoding
from pirls.server.wire import Protocol

_TEXT = """{
    (%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>
    (%1) = "pd_op.relu" (%0) {stop_gradient:[false]} : (tensor<2xf32>) -> tensor<3xf32>
    (%2) = "any.op" (%0) {a:[1,2],b:0.5,c:true,d:[true,true],e:[]} : (tensor<2xf32>) -> tensor<f32>
}"""


def warm_up(protocol: Protocol) -> None:
    protocol.encode(diagnose(Buffer(_TEXT, Encoding("utf-16"), is_json=False)))
    item = {"uri": "", "languageId": "pir", "version": 0, "text": ""}
    point = {"line": 0, "character": 0}
    changes = [{"range": {"start": point, "end": point}, "text": ""}]
    for method in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE):
        protocol.prepare_reader(method, {"textDocument": item, "contentChanges": changes})
