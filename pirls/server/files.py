"""The open files. Each has a worker, so the message loop never waits."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from pirls.base.findings import Error
from pirls.lint.rules.sizes import SIZE_RULES
from pirls.server.buffer import Buffer
from pirls.server.configuration import settings_for
from pirls.server.diagnostics import diagnose, diagnose_folder, has_size_problems
from pirls.server.memory import Collector
from pirls.server.models import Stamp, model_of, stamp_of
from pirls.server.positions import Encoding
from pirls.server.wire import Encoded, Protocol
from pirls.server.worker import Outdated, Rank, Worker

_T = TypeVar("_T")
_log = logging.getLogger(__name__)
_SENDING = 0.1  # seconds for an answer to go out before a collection could delay it
_SLOW_TO_READ = 4_000_000  # characters, which is some 17,000 ops
_GLANCE = 0.02  # seconds between looks at whether the worker has started to read
_PAUSE = 0.15  # seconds without an edit, after which sizes are checked
_WATCHING = 1.0  # seconds between looks at a model's files
_NOTHING = Encoded(b"[]")


class Session(NamedTuple):
    """What the open files share."""

    protocol: Protocol
    encoding: Encoding
    root: str | None
    complain: Callable[[str], None]
    collector: Collector
    folders: dict[str, dict[str, Encoded]]  # by open file: the diagnostics of each YAML beside its model


class OpenFile:
    """Call it from the loop. Only its worker changes its buffer or uses its document."""

    def __init__(self, item: lsp.TextDocumentItem, session: Session) -> None:
        self._uri = item.uri
        self._version = item.version
        self._session = session
        self._loop = asyncio.get_running_loop()
        model = model_of(item.uri)
        self._buffer = Buffer(item.text, session.encoding, is_json=_is_json(item), model=model)
        self._stamp: Stamp | None = None  # of the model's files at the last check
        self._is_published = self._is_loaded = False
        self._shows_sizes = False  # such a finding would flicker if it came late after each edit
        self._size = len(item.text)
        session.collector.hold(self._size)
        # Reading has no checkpoints, so the loop answers from a copy in the meantime.
        is_slow = self._size > _SLOW_TO_READ and not _is_json(item)
        self._copy = self._buffer.copy() if is_slow else None
        self._worker = Worker()
        self._worker.submit(self._configure, Rank.QUICK)
        self._check_soon()
        self._watching = self._loop.create_task(self._watch(model))

    def change(self, changes: Sequence[lsp.TextDocumentContentChangeEvent], version: int) -> None:
        self._version = version
        self._worker.edit(lambda: self._apply(changes, self._buffer))
        self._check_soon()
        if self._copy:
            self._apply(changes, self._copy)

    def reconfigure(self) -> None:
        """Read the configuration again, and check again if it has changed."""
        version, revision = self._version, self._worker.revision
        self._worker.submit(lambda: self._reconfigure(version, revision), Rank.QUICK)

    async def ask(
        self,
        question: Callable[[Buffer], _T],
        rank: Rank = Rank.QUICK,
        early: Callable[[Buffer], _T | None] | None = None,
    ) -> _T:
        """Answer for the text as it is now. Only a quick question outlives a change.

        While a large file is being read, `early` may answer instead, from a buffer that it must not read.
        """
        revision = self._worker.revision
        answer = asyncio.wrap_future(self._worker.submit(lambda: question(self._buffer), rank))
        try:
            while early and self._copy and not answer.done() and revision == self._worker.revision:
                if self._buffer.is_reading:
                    self._copy.configure(self._buffer.settings)
                    return early(self._copy) or await answer
                await asyncio.wait([answer], timeout=_GLANCE)
            return await answer
        except Outdated:
            raise JsonRpcException("the file has changed", lsp.LSPErrorCodes.ContentModified) from None
        finally:
            answer.cancel()

    async def on_a_copy(self, work: Callable[[Buffer], _T]) -> _T:
        """Runs long work on a copy of the text. Neither edits nor questions wait for it."""
        copy = await self.ask(Buffer.copy)
        self._session.collector.hold(self._size)
        try:
            return await asyncio.to_thread(work, copy)
        finally:
            self._loop.call_later(_SENDING, self._session.collector.drop, self._size)

    def close(self) -> None:
        """Quick questions that were already asked still get their answers."""
        self._watching.cancel()
        self._worker.edit(self._release)
        self._deliver_folder({}, self._worker.revision)
        if self._is_published:
            self._session.protocol.publish(self._uri, _NOTHING, None)

    def abandon(self) -> None:
        self._watching.cancel()
        self._worker.edit(lambda: None)  # ends the long jobs, and keeps their results from being published

    async def _watch(self, model: str | None) -> None:
        """A client's watchers would miss what lies outside its workspace, or behind a link."""
        while model:
            await asyncio.sleep(_WATCHING)
            stamp = await asyncio.to_thread(stamp_of, model)
            if self._stamp not in (None, stamp):
                self._stamp = None
                self._check_soon()

    def _release(self) -> None:
        del self._buffer
        self._loop.call_soon_threadsafe(self._session.collector.drop, self._size)

    def _apply(self, changes: Sequence[lsp.TextDocumentContentChangeEvent], buffer: Buffer) -> None:
        try:
            for change in changes:
                buffer.change(change)
        except Exception:
            _log.exception("Could not change %s", self._uri)

    def _reconfigure(self, version: int, revision: int) -> None:
        before = self._buffer.settings
        self._configure()
        if self._buffer.settings._replace(complaint=before.complaint) != before:
            self._worker.submit(lambda: self._check(version, revision), Rank.CHECK)

    def _configure(self) -> None:
        """The last good configuration stays while a bad one is being mended."""
        try:
            self._buffer.configure(settings_for(self._uri, self._session.root))
        except Error as error:
            self._buffer.configure(self._buffer.settings._replace(complaint=str(error)))
            self._loop.call_soon_threadsafe(self._session.complain, str(error))

    def _check_soon(self) -> None:
        version, revision = self._version, self._worker.revision
        self._worker.submit(lambda: self._check(version, revision), Rank.CHECK)

    def _check_sizes_soon(self, version: int, revision: int) -> None:
        if revision == self._worker.revision:
            self._worker.submit(lambda: self._check_sizes(version, revision), Rank.WHOLE)

    def _check_sizes(self, version: int, revision: int) -> None:
        """Sizes take as long as a first check, so they follow the other diagnostics."""
        try:
            is_news = not self._buffer.settings.is_excluded and has_size_problems(self._buffer)
        except Exception:
            is_news = True  # the check says so
        if is_news:
            self._shows_sizes = True
            self._worker.submit(lambda: self._check(version, revision), Rank.CHECK)

    def _check_folder_soon(self, revision: int) -> None:
        if revision == self._worker.revision and self._stamp is not None:
            self._worker.submit(lambda: self._check_folder(revision), Rank.WHOLE)

    def _check_folder(self, revision: int) -> None:
        try:
            found = diagnose_folder(self._buffer, self._session.encoding)
        except Exception:
            _log.exception("Could not check the folder of %s", self._uri)
            found = {}
        encoded = {uri: self._session.protocol.encode(each) for uri, each in found.items()}
        self._loop.call_soon_threadsafe(self._deliver_folder, encoded, revision)

    def _deliver_folder(self, found: dict[str, Encoded], revision: int) -> None:
        """A model may be open both as JSON and as text. The one that is left then speaks for the YAML."""
        if revision != self._worker.revision:
            return
        folders = self._session.folders
        before = folders.pop(self._uri, {})
        if found:
            folders[self._uri] = found
        for uri in before | found:
            latest = next((each[uri] for each in reversed(folders.values()) if uri in each), _NOTHING)
            self._session.protocol.publish(uri, latest, None)

    def _check(self, version: int, revision: int) -> None:
        with_sizes = self._shows_sizes
        settings = self._buffer.settings._replace(complaint=None)
        try:
            self._stamp = stamp_of(self._buffer.model) if self._buffer.model else None
            diagnostics = [] if settings.is_excluded else diagnose(self._buffer, with_sizes=with_sizes)
        except Exception as error:
            _log.exception("Could not check %s", self._uri)
            diagnostics = [_failure(error)]
        encoded = None if diagnostics is None else self._session.protocol.encode(diagnostics)
        self._shows_sizes = any(each.code in SIZE_RULES for each in diagnostics or ())
        if settings == self._buffer.settings._replace(complaint=None):  # else another check is waiting
            self._loop.call_soon_threadsafe(self._deliver, encoded, version, revision, with_sizes)

    def _deliver(self, diagnostics: Encoded | None, version: int, revision: int, with_sizes: bool) -> None:
        if revision == self._worker.revision and (diagnostics is not None or self._is_published):
            self._is_published = diagnostics is not None
            self._session.protocol.publish(self._uri, diagnostics or _NOTHING, version)
        if not with_sizes:
            self._loop.call_later(_PAUSE, self._check_sizes_soon, version, revision)
        self._loop.call_later(_PAUSE, self._check_folder_soon, revision)
        if self._is_loaded:
            self._session.collector.worked()
        else:
            self._is_loaded = True
            self._session.collector.loaded()


def _is_json(item: lsp.TextDocumentItem) -> bool:
    if item.language_id == "pir":
        return False
    return item.language_id.startswith("json") or urlsplit(item.uri).path.lower().endswith(".json")


def _failure(error: Exception) -> lsp.Diagnostic:
    """Silence would pass for a clean file."""
    start = lsp.Position(0, 0)
    message = f"pirls failed to check this file ({type(error).__name__}); its log has the details"
    return lsp.Diagnostic(lsp.Range(start, start), message, lsp.DiagnosticSeverity.Warning, source="pirls")
