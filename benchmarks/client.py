"""A light LSP client. Its clock runs from a message's first byte out to the answer's last byte in."""

import json
import queue
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple

from benchmarks.processes import PIRLS, Failure
from benchmarks.programs import FOLDER

PIRLS_SERVER = (PIRLS, "serve")
_TIMEOUT_SECONDS = 180
_INCREMENTAL_SYNC = 2

Json = dict[str, Any]


class Reply(NamedTuple):
    seconds: float
    result: Any


class Client:
    def __init__(self, pid: int, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self.takes_ranges = False  # or else each change must carry the whole text
        self._pid = pid
        self._stdin = stdin
        self._ids = count(1)
        self._arrivals: queue.SimpleQueue[tuple[float, bytes] | None] = queue.SimpleQueue()
        self._unclaimed: list[tuple[float, Json]] = []
        threading.Thread(target=self._read, args=(stdout,), daemon=True).start()

    def notify(self, method: str, params: Json, **envelope: int) -> float:
        """Returns when sending began."""
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **envelope}).encode()
        message = b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
        start = time.perf_counter()
        self._stdin.write(message)
        self._stdin.flush()
        return start

    def request(self, method: str, params: Json, *, cancel: bool = False) -> Reply:
        number = next(self._ids)
        start = self.notify(method, params, id=number)
        if cancel:
            self.notify("$/cancelRequest", {"id": number})
        end, answer = self.wait(lambda message: message.get("id") == number and "method" not in message)
        result = answer.get("result")
        if not cancel and not (result.get("items", result) if isinstance(result, dict) else result):
            raise Failure(f"{method} found nothing for {params}: {answer}")
        return Reply(end - start, result)

    def wait(self, is_wanted: Callable[[Json], bool]) -> tuple[float, Json]:
        """The first such message, and when it arrived."""
        for index in count():
            if index == len(self._unclaimed):
                self._unclaimed.append(self._receive())
            if is_wanted(self._unclaimed[index][1]):
                break
        return self._unclaimed.pop(index)

    def has(self, is_wanted: Callable[[Json], bool]) -> bool:
        """Whether such a message came while another was being waited for."""
        return any(is_wanted(message) for _, message in self._unclaimed)

    def megabytes(self, *, peak: bool = False) -> float:
        status = Path(f"/proc/{self._pid}/status").read_text()
        return int(re.findall(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", status)[0]) / 1024

    def _receive(self) -> tuple[float, Json]:
        try:
            arrival = self._arrivals.get(timeout=_TIMEOUT_SECONDS)
        except queue.Empty:
            raise Failure(f"the server said nothing for {_TIMEOUT_SECONDS} s") from None
        if arrival is None:
            raise Failure(f"the server ended; see {FOLDER / 'server.log'}")
        return arrival[0], json.loads(arrival[1])

    def _read(self, stdout: IO[bytes]) -> None:
        length = 0
        with stdout:
            for header in stdout:
                if header.lower().startswith(b"content-length:"):
                    length = int(header.split(b":")[1])
                elif not header.strip():
                    body = stdout.read(length)
                    self._arrivals.put((time.perf_counter(), body))
        self._arrivals.put(None)


@contextmanager
def started(*command: str) -> Iterator[tuple[Client, float]]:
    """A fresh server, and the seconds from its launch to its answer to `initialize`."""
    start = time.perf_counter()
    with (FOLDER / "server.log").open("wb") as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
    assert process.stdin and process.stdout
    try:
        client = Client(process.pid, process.stdin, process.stdout)
        params: Json = {"processId": None, "rootUri": FOLDER.as_uri(), "capabilities": {}}
        capabilities = client.request("initialize", params).result["capabilities"]
        seconds = time.perf_counter() - start
        client.takes_ranges = capabilities["textDocumentSync"]["change"] == _INCREMENTAL_SYNC
        client.notify("initialized", {})
        yield client, seconds
    finally:
        process.kill()
        process.wait()


class Document:
    """Creating it opens it. `diagnostics` waits for those of the latest change."""

    def __init__(self, client: Client, name: str, text: str) -> None:
        self._client = client
        self._uri = (FOLDER / name).as_uri()
        self._lines = text.splitlines(keepends=True)
        self._version = 1
        item = {"uri": self._uri, "languageId": Path(name).suffix[1:], "version": 1, "text": text}
        self._changed_at = client.notify("textDocument/didOpen", {"textDocument": item})

    def replace(self, first: int, end: int, text: str) -> None:
        """Replace whole lines."""
        self._version += 1
        span = {"start": {"line": first, "character": 0}, "end": {"line": end, "character": 0}}
        self._lines[first:end] = text.splitlines(keepends=True)
        change = (
            {"range": span, "text": text} if self._client.takes_ranges else {"text": "".join(self._lines)}
        )
        self._changed_at = self._client.notify(
            "textDocument/didChange",
            {
                "textDocument": {"uri": self._uri, "version": self._version},
                "contentChanges": [change],
            },
        )

    def diagnostics(self, *, error_line: int | None = None) -> float:
        """The seconds that they took. They must hold an error on that line, or else no error at all."""
        end, message = self._client.wait(self._is_current)
        errors = [found for found in message["params"]["diagnostics"] if found.get("severity") == 1]
        lines = {error["range"]["start"]["line"] for error in errors}
        if error_line is None and errors:
            raise Failure(f"{self._uri} should have no errors, but has {errors[0]}")
        if error_line is not None and error_line not in lines:
            raise Failure(f"{self._uri} should have an error on line {error_line + 1}, but has {errors[:3]}")
        return end - self._changed_at

    def is_diagnosed(self) -> bool:
        return self._client.has(self._is_current)

    def ask(self, feature: str, line: int, character: int, *, cancel: bool = False) -> float:
        params = {"textDocument": {"uri": self._uri}, "position": {"line": line, "character": character}}
        return self._client.request(f"textDocument/{feature}", params, cancel=cancel).seconds

    def close(self) -> None:
        self._client.notify("textDocument/didClose", {"textDocument": {"uri": self._uri}})
        self._client.wait(self._is_publication)

    def _is_publication(self, message: Json) -> bool:
        is_diagnostics = message.get("method") == "textDocument/publishDiagnostics"
        return is_diagnostics and message["params"]["uri"] == self._uri

    def _is_current(self, message: Json) -> bool:
        return self._is_publication(message) and message["params"].get("version") == self._version
