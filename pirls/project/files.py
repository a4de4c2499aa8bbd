"""Finds, reads and writes users' files.

An `Error` with findings is about a file's content. One without is about its path.
"""

import codecs
import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

from pirls.base.findings import Diagnostic, Error, in_file
from pirls.base.spans import START, Span, split_lines
from pirls.ir.source import STRAY_BYTE
from pirls.serial.impostors import impostor, text_impostor

if TYPE_CHECKING:
    from pirls.project.config.configuration import Configuration

STDIN_NAME = "<stdin>"
MODEL_NAME = "inference.json"
FORM_OF_SUFFIX: dict[str, Literal["json", "text"]] = {".json": "json", ".pir": "text", ".txt": "text"}
MODEL_SUFFIXES = (".json", ".pir", ".pdmodel")
LARGEST_FILE = 512 << 20
_PIECE = 1 << 20
_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')
_ONLY_UTF8 = (".json", ".toml")  # as these formats demand
_WEIGHTS = ".pdiparams"
_CUT_SHORT = "it may have been cut short"


@contextmanager
def reporting(action: str, path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:  # ValueError: a name that no file can have
        raise Error(f"cannot {action} {path}: {getattr(error, 'strerror', None) or error}") from None


def _read_all(stream: BinaryIO, path: str) -> bytes:
    """Piece by piece, since a pipe or a device states no size and may have no end."""
    pieces = [stream.read(_PIECE)]
    size = len(pieces[0])
    is_too_large = size == _PIECE and stream.seekable() and os.fstat(stream.fileno()).st_size > LARGEST_FILE
    while len(pieces[-1]) == _PIECE and not is_too_large:
        pieces.append(stream.read(_PIECE))
        size += len(pieces[-1])
        is_too_large = size > LARGEST_FILE
    if is_too_large:
        refuse_impostor(pieces[0], path)
        raise OSError(f"it is larger than {LARGEST_FILE >> 20} MiB, which is the most that pirls reads")
    return b"".join(pieces)


def read_bytes(path: str) -> bytes:
    if _lacks_program(path):
        weights, missing = os.path.basename(path), Path(path).with_suffix(".json").name
        message = (
            f"{missing} is missing: {weights} holds only a model's weights, and needs its program beside it"
        )
        raise _error(path, Diagnostic(START, "error", "no-program", message))
    with reporting("read", path), open(path, "rb") as stream:
        return _read_all(stream, path)


def read_text(path: str) -> str:
    return decode(read_bytes(path), path)


def read_stdin() -> bytes:
    if sys.stdin is None:
        raise Error("cannot read standard input: it is closed")
    with reporting("read", "standard input"):
        return _read_all(sys.stdin.buffer, STDIN_NAME)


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
        raise _error(path, Diagnostic(START, "error", "wrong-file", f"the file is {what}"))


def _error(path: str, diagnostic: Diagnostic) -> Error:
    finding = in_file(path, diagnostic)
    return Error(str(finding), [finding])


def _not_text(data: bytes, offset: int, path: str, is_cut: bool = False) -> Error:
    written = data.rstrip(b"\0")
    if not written:
        message = "the file holds only zero bytes, as a download that never began leaves it"
    elif _JSON_START.match(data) and written != data and b"\0" not in written:
        offset = offset or len(written)
        message = f"the file has only zero bytes after its first {len(written):,}; {_CUT_SHORT}"
    elif is_cut:
        message = f"the file ends inside a character; {_CUT_SHORT}"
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
    return _error(path, Diagnostic(span, "error", "invalid-encoding", message))


def write_text(path: str, text: str) -> None:
    # A lone surrogate can only come from an escape in the input, and this writes that escape.
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: str, data: bytes) -> None:
    """Replace a file all at once, or leave it as it was."""
    with reporting("write", path):
        if os.path.abspath(path).startswith(_OPEN_STREAMS) or (
            os.path.exists(path) and not os.path.isfile(path)
        ):
            with open(path, "ab") as stream:  # a device or a pipe cannot be replaced
                stream.write(data)
        elif not os.path.basename(path):
            raise OSError("there is no file name")
        else:
            target = Path(os.path.realpath(path))
            with staged(target, [data]) as scratch:
                os.replace(scratch, target)


@contextmanager
def staged(target: Path, chunks: Iterable[bytes]) -> Iterator[Path]:
    """A whole file that is ready to be renamed to the target. Otherwise it is removed."""
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError("the file is read-only")
    if not target.parent.exists():
        raise OSError("its folder does not exist; create that first")
    scratch = target.with_name(f".pirls-{os.urandom(8).hex()}.tmp")
    try:
        with open(scratch, "xb") as stream:
            with suppress(FileNotFoundError):
                shutil.copymode(target, scratch)
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


def weights_path(model: str) -> str | None:
    """Where the weights of a model's file belong. None if its name is not a model's."""
    stem, suffix = os.path.splitext(model)
    return stem + _WEIGHTS if suffix.lower() in (*MODEL_SUFFIXES, *FORM_OF_SUFFIX) else None


def weights_beside(path: str) -> str | None:
    """The `NAME.pdiparams` of a `NAME.json`, if there is one."""
    stem, suffix = os.path.splitext(path)
    weights = stem + _WEIGHTS
    return weights if suffix.lower() == ".json" and os.path.lexists(weights) else None


def _lacks_program(path: str) -> bool:
    """Whether these are weights in a folder without a program. Paddle's predictor can pair any two names."""
    file = Path(path)
    if file.suffix != _WEIGHTS or not os.path.isfile(path):
        return False
    with reporting("read", str(file.parent)):
        return not any(
            other.suffix == ".pdmodel" or other.name == "__model__" or _is_pir_file(str(other))
            for other in file.parent.iterdir()
        )


def model_file(path: str) -> str:
    """The `inference.json` of a folder, or else its one exported model. Any other path stands for itself."""
    if path == "-" or not os.path.isdir(path):
        return path
    with reporting("read", path):
        paths = [os.path.join(path, name) for name in sorted(os.listdir(path)) if name[0] != "."]
    if (usual := os.path.join(path, MODEL_NAME)) in paths:
        return usual
    models = [file for file in paths if file.lower().endswith(".json") and _is_pir_file(file)]
    if len(models) == 1:
        return models[0]
    old = [file for file in paths if file.lower().endswith(".pdmodel")]
    if models:
        raise Error(f"{path} holds {len(models):,} models; name one, such as {models[0]}")
    if unusable := old or [*filter(_lacks_program, paths)]:
        return unusable[0]  # reading it says what it is
    raise Error(f"cannot read {path}: it is a folder with no {MODEL_NAME} or other model in it")


def discover(path: str) -> list[str]:
    """The PIR files under a folder, in order, less the excluded. Any other path stands for itself.

    What cannot be opened is listed too, so that reading it says why. So are weights without a program, and
    Paddle 2's models if there is nothing else.
    """
    if not os.path.isdir(path):
        return [path]
    from pirls.project.config.configuration import configuration_in  # which reads its files with this module

    found: list[str] = []
    old: list[str] = []
    outermost = configuration_in(path)
    asked_for_excluded = outermost.excludes(path, is_folder=True)
    for folder, children, names in os.walk(path, onerror=lambda error: found.append(error.filename)):
        configuration = configuration_in(folder)
        if asked_for_excluded and configuration.path == outermost.path:
            configuration = configuration._replace(exclude=None)
        children[:] = [
            name
            for name in sorted(children)
            if name[0] != "."
            and name != "node_modules"
            and not configuration.excludes(os.path.join(folder, name), is_folder=True)
        ]
        paths = (os.path.normpath(os.path.join(folder, name)) for name in sorted(names) if name[0] != ".")
        included = [file for file in paths if not configuration.excludes(file)]
        found.extend(file for file in included if _is_pir_file(file) or _is_missed(file, configuration))
        old.extend(file for file in included if file.lower().endswith(".pdmodel"))
    return found or old


def _is_missed(weights: str, configuration: "Configuration") -> bool:
    return _lacks_program(weights) and not configuration.excludes(weights.removesuffix(_WEIGHTS) + ".json")


def is_wanted(path: str) -> bool:
    """Whether a path is a folder or a PIR file, and its configuration does not exclude it."""
    from pirls.project.config.configuration import configuration_in, configuration_of

    if os.path.isdir(path):
        return not configuration_in(path).excludes(path, is_folder=True)
    return not configuration_of(path).excludes(path) and _is_pir_file(path)


def _is_pir_file(path: str) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix != ".json":
        return suffix == ".pir"
    if not os.path.isfile(path):
        return not os.path.exists(path) and is_meant_as_model(path, b"")  # a link to nothing
    try:
        with open(path, "rb") as stream:
            data = stream.read(_PIECE if os.path.getsize(path) > LARGEST_FILE else -1)
    except OSError:
        return True
    return is_meant_as_model(path, data)


def is_meant_as_model(path: str, data: bytes) -> bool:
    """Whether a `.json` file with this content is a model, or stands where one should."""
    from pirls.serial.sniff import is_other_json, is_pir

    # A Paddle 2 model's weights are not those of the JSON that shares their name.
    has_weights = bool(weights_beside(path)) and not Path(path).with_suffix(".pdmodel").exists()
    is_expected = has_weights or Path(path).name == MODEL_NAME
    # Only the ASCII matters here, and a model in the wrong encoding should be reported, not skipped.
    text = data.replace(b"\0", b"").decode("ascii", "ignore")
    return has_weights or is_pir(text) or (is_expected and bool(impostor(data) or not is_other_json(text)))
