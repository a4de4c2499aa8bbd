"""Messages. Long ones are encoded on a worker, so that the message loop only has to write them."""

import json
from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol

from pirls.ir.findings import shortened
from pirls.ir.pacing import paced

_NUMBERS_AT_ONCE = 512


class Encoded(bytearray):
    """A value as JSON."""


class _Malformed(NamedTuple):
    id: int | str
    method: str


class Protocol(LanguageServerProtocol):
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
        """pygls leaves a request unanswered if it cannot read the parameters."""
        try:
            return super().structure_message(data)  # type: ignore[no-any-return, unused-ignore]
        except JsonRpcException:
            if "id" in data and "method" in data:
                return _Malformed(data["id"], str(data["method"]))
            raise

    def handle_message(self, message: Any) -> None:
        if isinstance(message, _Malformed):
            self._send_response(message.id, error=malformed(message.method).to_response_error())
        else:
            super().handle_message(message)


def malformed(method: str) -> JsonRpcException:
    return JsonRpcInvalidParams(f"the parameters of {shortened(method)} are incomplete or of the wrong type")
