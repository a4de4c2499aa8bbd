"""The open files. Each has a thread that does its work in order, so the message loop never waits."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from urllib.parse import urlsplit

from lsprotocol import types as lsp

from pirls.ir.findings import Error
from pirls.server.buffer import Buffer
from pirls.server.configuration import settings_for
from pirls.server.diagnostics import diagnose
from pirls.server.positions import Encoding

_T = TypeVar("_T")
_log = logging.getLogger(__name__)

Publish = Callable[[lsp.PublishDiagnosticsParams], None]


class OpenFile:
    """Call it from the loop. Only its worker touches its buffer."""

    def __init__(
        self,
        item: lsp.TextDocumentItem,
        encoding: Encoding,
        root: str | None,
        publish: Publish,
        complain: Callable[[str], None],
    ) -> None:
        self._uri = item.uri
        self._version = item.version
        self._root = root
        self._publish = publish
        self._complain = complain
        self._loop = asyncio.get_running_loop()
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._revision = 0  # counts changes, to tell when a result is out of date
        self._is_published = False
        self._worker.submit(self._open, item, encoding)
        self._worker.submit(self._update, (), item.version, self._revision)

    def change(self, changes: Sequence[lsp.TextDocumentContentChangeEvent], version: int) -> None:
        self._revision += 1
        self._version = version
        self._worker.submit(self._update, changes, version, self._revision)

    def reconfigure(self) -> None:
        """Read the configuration again, and check again if it has changed."""
        self._worker.submit(self._reconfigure, self._version, self._revision)

    async def ask(self, question: Callable[[Buffer], _T]) -> _T:
        """Answer for the text as it is now, whatever changes follow."""
        return await self._loop.run_in_executor(self._worker, lambda: question(self._buffer))

    def close(self) -> None:
        """Questions that were already asked still get their answers."""
        self._revision += 1
        self._worker.shutdown(wait=False)
        if self._is_published:
            self._publish(lsp.PublishDiagnosticsParams(self._uri, []))

    def abandon(self) -> None:
        self._revision += 1
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _open(self, item: lsp.TextDocumentItem, encoding: Encoding) -> None:
        self._buffer = Buffer(item.text, encoding, is_json=_is_json(item))
        self._configure()

    def _reconfigure(self, version: int, revision: int) -> None:
        before = self._buffer.settings
        self._configure()
        if self._buffer.settings._replace(mistake=before.mistake) != before:
            self._update((), version, revision)

    def _configure(self) -> None:
        """The last good configuration stays while a bad one is being mended."""
        try:
            self._buffer.configure(settings_for(self._uri, self._root))
        except Error as error:
            self._buffer.configure(self._buffer.settings._replace(mistake=str(error)))
            self._loop.call_soon_threadsafe(self._complain, str(error))

    def _update(
        self, changes: Sequence[lsp.TextDocumentContentChangeEvent], version: int, revision: int
    ) -> None:
        try:
            for change in changes:
                self._buffer.change(change)
            if revision != self._revision:
                return
            diagnostics = [] if self._buffer.settings.is_excluded else diagnose(self._buffer)
        except Exception as error:
            _log.exception("Could not check %s", self._uri)
            diagnostics = [_failure(error)]
        if revision == self._revision:
            self._loop.call_soon_threadsafe(self._deliver, diagnostics, version, revision)

    def _deliver(self, diagnostics: list[lsp.Diagnostic] | None, version: int, revision: int) -> None:
        if revision == self._revision and (diagnostics is not None or self._is_published):
            self._is_published = diagnostics is not None
            self._publish(lsp.PublishDiagnosticsParams(self._uri, diagnostics or [], version))


def _is_json(item: lsp.TextDocumentItem) -> bool:
    if item.language_id == "pir":
        return False
    return item.language_id.startswith("json") or urlsplit(item.uri).path.lower().endswith(".json")


def _failure(error: Exception) -> lsp.Diagnostic:
    """Silence would pass for a clean file."""
    start = lsp.Position(0, 0)
    message = f"pirls failed to check this file ({type(error).__name__}); its log has the details"
    return lsp.Diagnostic(lsp.Range(start, start), message, lsp.DiagnosticSeverity.Warning, source="pirls")
