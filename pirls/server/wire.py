"""Messages, and all that reaches into pygls's private parts.

Long messages are encoded on a worker, so that the message loop only has to write them.
"""

import json
from array import array
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, EnumMeta
from typing import Any, NamedTuple

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol

from pirls.base.pacing import paced
from pirls.base.wording import shortened

_NUMBERS_AT_ONCE = 512


class Encoded(bytearray):
    """A value as JSON."""


class _Refused(NamedTuple):
    id: int | str | None  # None for a notification
    error: lsp.ResponseError


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.lifecycle = Lifecycle()
        for kind in vars(lsp).values():
            if isinstance(kind, EnumMeta):
                self._converter.register_structure_hook(kind, _member_or_value)

    def drop_builtin(self, method: str) -> None:
        """Keeps pygls's own handler from running before ours."""
        del self.fm.builtin_features[method]

    def advertise(self, commands: Iterable[str], handler: Callable[..., object]) -> None:
        self.fm.commands.update(dict.fromkeys(commands, handler))

    def prepare_reader(self, method: str, params: object) -> None:
        """pygls compiles the reader of each kind of message when it first meets one."""
        super().structure_message({"jsonrpc": "2.0", "method": method, "params": params})

    def encode(self, value: object) -> Encoded:
        """Any thread may call this."""
        encoded = Encoded()
        for piece in self._pieces(value):
            encoded += piece.encode()
        return encoded

    def _pieces(self, value: object) -> Iterator[str]:
        if isinstance(value, dict):
            yield "{"
            for index, (key, member) in enumerate(value.items()):
                yield ("," if index else "") + self._json(key) + ":"
                yield from self._pieces(member)
            yield "}"
        elif isinstance(value, list | array):
            step = _NUMBERS_AT_ONCE if isinstance(value, array) else 1
            yield "["
            for start in paced(range(0, len(value), step)):
                yield ("," if start else "") + self._json([*value[start : start + step]])[1:-1]
            yield "]"
        else:
            yield self._json(value)

    def _json(self, value: object) -> str:
        return json.dumps(value, separators=(",", ":"), default=self._serialize_message)

    def publish(self, uri: str, diagnostics: Encoded, version: int | None) -> None:
        params = {"uri": uri} if version is None else {"uri": uri, "version": version}
        opening = f'"method":"{lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS}","params":{self._json(params)[:-1]}'
        self._write(f'{opening},"diagnostics":', diagnostics, b"}}")

    def _send_response(self, msg_id: int | str, result: Any = None, error: Any = None) -> None:
        if isinstance(result, Encoded):
            self._write(f'"id":{self._json(msg_id)},"result":', result, b"}")
        else:
            super()._send_response(msg_id, result, error)

    def _write(self, opening: str, value: Encoded, closing: bytes) -> None:
        assert self.writer
        start = b'{"jsonrpc":"2.0",' + opening.encode()
        header = b"Content-Length: %d\r\n\r\n" % (len(start) + len(value) + len(closing))
        self.writer.write(b"".join((header, start, value, closing)))

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a request unanswered if it is out of place, or if its parameters cannot be read."""
        if "jsonrpc" in data and "method" in data:
            method = str(data["method"])
            if refusal := self.lifecycle.refusal(method):
                return _Refused(data.get("id"), refusal)
            if method in (lsp.SHUTDOWN, lsp.EXIT) or "params" not in data:
                data["params"] = None  # clients spell "no parameters" in several ways
        try:
            return super().structure_message(data)  # type: ignore[no-any-return, unused-ignore]
        except JsonRpcException:
            if "id" in data and "method" in data:
                return _Refused(data["id"], malformed(str(data["method"])).to_response_error())
            raise

    def handle_message(self, message: Any) -> None:
        if not isinstance(message, _Refused):
            super().handle_message(message)
        elif message.id is not None:
            self._send_response(message.id, error=message.error)


def _member_or_value(value: object, kind: type[Enum]) -> object:
    """A newer client may know more values, and LSP forbids failing on those."""
    try:
        return kind(value)
    except ValueError:
        return value


def keyword_parameter(params: Any) -> object:
    """The parameter whose name is a keyword of Python. pygls renames it to `_0` or `_1` in a named tuple."""
    return next((value for key, value in params._asdict().items() if key.startswith("_")), None)


def malformed(method: str) -> JsonRpcException:
    return JsonRpcInvalidParams(f"the parameters of {shortened(method)} are incomplete or of the wrong type")


def position_in(params: Any, method: str) -> lsp.Position:
    """The position in a request that LSP does not define, whose parameters pygls does not check."""
    try:
        return lsp.Position(params.position.line, params.position.character)
    except (AttributeError, TypeError, ValueError):
        raise malformed(method) from None


class Lifecycle:
    """Which messages the server may act on, from its start to its exit."""

    def __init__(self) -> None:
        self.is_initialized = self.is_shut_down = False
        self.exit_code = 0

    def refusal(self, method: str) -> lsp.ResponseError | None:
        """Why a message is out of place now. A request gets this answer, and a notification is dropped."""
        if method == lsp.EXIT:
            return None
        if self.is_shut_down:
            return lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "only `exit` may follow `shutdown`")
        if method == lsp.INITIALIZE:
            again = lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "`initialize` may be sent only once")
            return again if self.is_initialized else None
        if not self.is_initialized:
            return lsp.ResponseError(lsp.ErrorCodes.ServerNotInitialized, "`initialize` must come first")
        return None

    def exit(self) -> None:
        self.exit_code = 0 if self.is_shut_down else 1
