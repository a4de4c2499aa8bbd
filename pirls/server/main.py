"""Builds the language server and runs it."""

import logging
import signal
import sys
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from pirls.base.collector import claim_collector
from pirls.server import (
    actions,
    commands,
    completion,
    counterparts,
    formatting,
    hover,
    logs,
    model_view,
    navigation,
    reading,
    status,
)
from pirls.server.buffer import Buffer
from pirls.server.configuration import is_configuration, root_of, watching
from pirls.server.diagnostics import diagnose
from pirls.server.feature import Declined, Feature
from pirls.server.files import OpenFile, Session
from pirls.server.memory import Collector, postpone_full_collections
from pirls.server.positions import Encoding
from pirls.server.wire import Encoded, Protocol, malformed

_FEATURES = [
    *formatting.FEATURES,
    *completion.FEATURES,
    *counterparts.FEATURES,
    *hover.FEATURES,
    *model_view.FEATURES,
    *navigation.FEATURES,
    *logs.FEATURES,
    *reading.FEATURES,
    *status.FEATURES,
]

_log = logging.getLogger(__name__)
_SAMPLE = """{
    (%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>
    (%1) = "pd_op.relu" (%0) {stop_gradient:[false]} : (tensor<2xf32>) -> tensor<3xf32>
    (%2) = "any.op" (%0) {a:[1,2],b:0.5,c:true,d:[true,true],e:[]} : (tensor<2xf32>) -> tensor<f32>
}"""


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("pirls", _version(), protocol_cls=Protocol)
        self.collector = Collector()
        self.files: dict[str, OpenFile] = {}
        self.folders: dict[str, dict[str, Encoded]] = {}
        self._complaints: set[str] = set()

    def complain(self, message: str) -> None:
        """Shows a message once, however many open files share a bad configuration."""
        if message not in self._complaints:
            self._complaints.add(message)
            self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, message))

    def reconfigure(self, *, edited: bool) -> None:
        if edited:  # a mistake that outlives an edit of the configuration is worth saying again
            self._complaints.clear()
        for file in self.files.values():
            file.reconfigure()

    def take_over(self, method: str) -> Callable[[Any], Any]:
        """Registers a handler as `feature` does, but pygls's own does not run first."""
        self.protocol.drop_builtin(method)
        return self.feature(method)

    def abandon_files(self) -> None:
        for file in self.files.values():
            file.abandon()

    def shutdown(self) -> None:
        self.abandon_files()
        super().shutdown()  # type: ignore[no-untyped-call]


def create_server() -> Server:
    server = Server()
    _add_synchronization(server)
    _add_reloading(server)
    _add_lifecycle(server)
    for feature in _FEATURES:
        _add_feature(server, feature)
    return server


def serve() -> int:
    """Speak LSP on standard input and output, and log to standard error. Returns the exit code."""
    handler = logging.StreamHandler()
    handler.addFilter(_is_worth_logging)
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s", handlers=[handler])
    # On Ctrl-C, pygls would wait for its reader, which waits for the client. The server has nothing to save.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    claim_collector()
    postpone_full_collections()
    sys.setswitchinterval(0.001)  # a message changes threads several times, and waits this long each time
    server = create_server()
    # pygls closes its output on `exit`, and the process's own must outlive that.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        server.start_io(stdout=output)
    return server.protocol.lifecycle.exit_code


def _add_synchronization(server: Server) -> None:
    """pygls's documents split the whole text on each edit, and at more line breaks than LSP has."""

    @server.take_over(lsp.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if is_configuration(item.uri):  # opened only so that saving it is heard
            return
        if earlier := server.files.pop(item.uri, None):
            earlier.close()
        encoding = Encoding(server.server_capabilities.position_encoding or "utf-16")
        root = root_of(server.workspace)
        session = Session(server.protocol, encoding, root, server.complain, server.collector, server.folders)
        server.files[item.uri] = OpenFile(item, session)

    @server.take_over(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
        if file := server.files.get(params.text_document.uri):
            server.collector.busy()
            file.change(params.content_changes, params.text_document.version)

    @server.take_over(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
        if file := server.files.pop(params.text_document.uri, None):
            file.close()


def _add_reloading(server: Server) -> None:
    @server.feature(lsp.INITIALIZED)
    def initialized(params: lsp.InitializedParams) -> None:
        if registration := watching(server.client_capabilities):
            server.client_register_capability(registration)

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_on_disk(params: lsp.DidChangeWatchedFilesParams) -> None:
        server.reconfigure(edited=any(is_configuration(change.uri) for change in params.changes))

    # Saving a program counts too, for the clients that watch nothing.
    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: lsp.DidSaveTextDocumentParams) -> None:
        server.reconfigure(edited=is_configuration(params.text_document.uri))


def _add_commands(server: Server) -> None:
    """pygls's dispatch cannot cancel a command, and keeps every result for ever."""
    own = [actions.APPLY] if actions.needs_command(server.client_capabilities) else []

    @server.take_over(lsp.WORKSPACE_EXECUTE_COMMAND)
    async def execute(params: lsp.ExecuteCommandParams) -> object:
        if params.command not in own:
            return await commands.execute(params, server.files)
        server.workspace_apply_edit(await actions.edit_for(params.arguments or (), server.files))
        return None

    server.protocol.advertise([*commands.COMMANDS, *own], execute)


def _add_lifecycle(server: Server) -> None:
    lifecycle = server.protocol.lifecycle

    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        _warm_up(server.protocol)
        _add_commands(server)
        _add_feature(server, actions.feature_for(params.capabilities))
        if logs.wants_lenses(params):
            _add_feature(server, logs.LENS)
        lifecycle.is_initialized = True

    @server.feature(lsp.SHUTDOWN)
    def shutdown(params: None) -> None:
        server.abandon_files()
        lifecycle.is_shut_down = True

    @server.feature(lsp.EXIT)
    def exit(params: None) -> None:
        lifecycle.exit()


def _add_feature(server: Server, feature: Feature) -> None:
    @server.feature(feature.method, feature.options)
    async def answer(params: Any) -> object:
        uri = _uri(feature.method, params)
        file = server.files.get(uri)
        if file is None:
            return None
        server.collector.busy()
        encode, client = server.protocol.encode, server.client_capabilities
        early = feature.early
        try:
            if feature.on_a_copy:
                return await file.on_a_copy(lambda buffer: encode(feature.answer(buffer, params, client)))
            return await file.ask(
                lambda buffer: encode(feature.answer(buffer, params, client)),
                feature.rank,
                early and (lambda buffer: early(buffer, params, client)),
            )
        except Declined as reason:
            server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, str(reason)))
            return []
        except JsonRpcException:
            raise
        except Exception:
            _log.exception("%s failed on %s", feature.method, uri)
            return None


def _uri(method: str, params: Any) -> str:
    if method in lsp.METHOD_TO_TYPES:
        return str(params.text_document.uri)
    # pygls neither renames nor checks the parameters of a request that LSP does not define.
    uri = getattr(getattr(params, "textDocument", None), "uri", None)
    if not isinstance(uri, str):
        raise malformed(method)
    return uri


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A refusal is an answer to the client, though pygls logs it with a traceback."""
    error = record.exc_info[1] if record.exc_info else None
    refusals = (
        lsp.ErrorCodes.InvalidParams,
        lsp.LSPErrorCodes.RequestFailed,
        lsp.LSPErrorCodes.ContentModified,
    )
    if str(record.msg).startswith("Cancel notification for unknown"):  # it crossed the answer
        return False
    return not (isinstance(error, JsonRpcException) and error.code in refusals)


def _version() -> str:
    try:
        return version("pirls")
    except PackageNotFoundError:  # run from a folder of sources
        return "unknown"


def _warm_up(protocol: Protocol) -> None:
    """Loads what the first file will need: the grammar, the op catalog, shape functions and converters."""
    protocol.encode(diagnose(Buffer(_SAMPLE, Encoding("utf-16"), is_json=False)))
    item = {"uri": "", "languageId": "pir", "version": 0, "text": ""}
    point = {"line": 0, "character": 0}
    changes = [{"range": {"start": point, "end": point}, "text": ""}]
    for method in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE):
        protocol.prepare_reader(method, {"textDocument": item, "contentChanges": changes})
