"""Turns a file's bytes into text and back, or says why they are not text."""

import codecs
import json
import re
from contextlib import suppress

from pirls.base.findings import Diagnostic, Error, in_file
from pirls.base.spans import START, Span, split_lines
from pirls.base.wording import CUT_SHORT, GET_AGAIN
from pirls.ir.source import STRAY_BYTE
from pirls.serial.impostors import impostor, text_impostor

_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')

_ONLY_UTF8 = (".json", ".toml")  # as these formats demand


def decode(data: bytes, path: str) -> str:
    """Line ends are kept, since Paddle prints those inside a string as they are.

    A byte that is not UTF-8 is kept as a `STRAY_BYTE`, which the reader reports if it is in a program.
    """
    refuse_impostor(data, path)
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding, "surrogateescape")
        is_foreign = not encoding.startswith("utf-8") or (not text.isascii() and STRAY_BYTE.search(text))
        if is_foreign and ("\0" in text or re.match(r'\s*\{\s*"', text) or path.lower().endswith(_ONLY_UTF8)):
            text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        is_cut = error.reason == "unexpected end of data" and bool(_JSON_START.match(data))
        raise _not_text(error.object, error.start, path, is_cut) from None
    # Valid UTF-8, but so is UTF-16 without its mark, and so is the room that a download had reserved.
    if "\0" in text[:4] or (text.endswith("\0") and _JSON_START.match(data)):
        raise _not_text(data, 0, path)
    refuse_text_impostor(text, path)
    return text


def encoded_like(data: bytes, before: str, after: str, path: str) -> bytes:
    """A file's bytes once its text `before` has become `after`. Its encoding and stray bytes stay."""
    if after == before:
        return data
    encoding = json.detect_encoding(data)
    errors = "surrogateescape" if STRAY_BYTE.search(before) else "backslashreplace"
    with suppress(UnicodeEncodeError):
        if before.encode(encoding, errors) == data:
            return after.encode(encoding, errors)
    raise Error(f"cannot rewrite {path} in its own encoding, so it is left as it is; save it as UTF-8")


def refuse_impostor(data: bytes, path: str) -> None:
    what = impostor(data)
    if not what and data.startswith(b"\0"):
        from pirls.weights.headers import looks_like_weights

        what = (
            "a model's weights; the program is in the .json beside them" if looks_like_weights(data) else None
        )
    _refuse(what, path)


def refuse_text_impostor(text: str, path: str) -> None:
    _refuse(text_impostor(text, is_named_json=path.lower().endswith(".json")), path)


def _refuse(what: str | None, path: str) -> None:
    if what:
        raise content_error(path, Diagnostic(START, "error", "wrong-file", f"the file is {what}"))


def content_error(path: str, diagnostic: Diagnostic) -> Error:
    finding = in_file(path, diagnostic)
    return Error(str(finding), [finding])


def _not_text(data: bytes, offset: int, path: str, is_cut: bool = False) -> Error:
    written = data.rstrip(b"\0")
    if not written:
        message = f"the file holds only zero bytes, as a download that never began leaves it; {GET_AGAIN}"
    elif _JSON_START.match(data) and written != data and b"\0" not in written:
        offset = offset or len(written)
        message = f"the file has only zero bytes after its first {len(written):,}; {CUT_SHORT}"
    elif is_cut:
        message = f"the file ends inside a character; {CUT_SHORT}"
    elif data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        offset, message = 0, "the file is encoded as UTF-32; save it as UTF-8"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        offset, message = 0, "the file is encoded as UTF-16; save it as UTF-8"
    elif b"\0" in data:
        offset, message = 0, "the file has NUL bytes, so it is binary or UTF-16; pirls reads UTF-8 text"
    else:
        message = f"byte 0x{data[offset]:02X} is not valid UTF-8; save the file as UTF-8"
    before = split_lines(data[:offset].decode())
    line, column = len(before) - 1, len(before[-1])
    span = Span(line, column, line, column + 1)
    return content_error(path, Diagnostic(span, "error", "invalid-encoding", message))
