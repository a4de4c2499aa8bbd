"""Finds, reads and writes users' files.

An `Error` with findings is about a file's content. One without is about its path.
"""

import codecs
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pirls.ir.findings import Diagnostic, Error, Span, in_file
from pirls.ir.source import split_lines

STDIN_NAME = "<stdin>"
MODEL_NAME = "inference.json"
_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
_PADDLE_BINARIES = {
    ".pdiparams": "it holds a model's weights, and the program is in the .json file beside it",
    ".pdparams": "it holds weights and no program",
    ".pdmodel": "it is in Paddle's format from before PIR, so export the model again with Paddle 3",
}


@contextmanager
def _reporting(action: str, path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:  # ValueError: a name that no file can have
        raise Error(f"cannot {action} {path}: {getattr(error, 'strerror', None) or error}") from None


def read_text(path: str, *, keep_mark: bool = False) -> str:
    with _reporting("read", path):
        data = Path(path).read_bytes()
    return decode(data, path, keep_mark=keep_mark)


def read_stdin(*, keep_mark: bool = False) -> str:
    if sys.stdin is None:
        raise Error("cannot read standard input: it is closed")
    with _reporting("read", "standard input"):
        data = sys.stdin.buffer.read()
    return decode(data, STDIN_NAME, keep_mark=keep_mark)


def decode(data: bytes, path: str, *, keep_mark: bool = False) -> str:
    """Line ends are kept, since Paddle prints those inside a string as they are."""
    try:
        text = data.decode("utf-8" if keep_mark else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_text(error.object, error.start, path) from None
    if "\0" in text[:4]:  # valid UTF-8, but so is UTF-16 without its mark, and so are weights of zero
        raise _not_text(data, 0, path)
    return text


def _not_text(data: bytes, offset: int, path: str) -> Error:
    suffix = Path(path).suffix.lower()
    if suffix in _PADDLE_BINARIES:
        offset, message = 0, f"this is a binary file, not PIR: {_PADDLE_BINARIES[suffix]}"
    elif data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        message = "the file is encoded as UTF-32; save it as UTF-8"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        message = "the file is encoded as UTF-16; save it as UTF-8"
    elif b"\0" in data:
        offset, message = 0, "the file has NUL bytes, so it is binary or UTF-16; pirls reads UTF-8 text"
    else:
        message = f"byte 0x{data[offset]:02X} is not valid UTF-8; save the file as UTF-8"
    before = split_lines(data[:offset].decode())
    line, column = len(before) - 1, len(before[-1])
    span = Span(line, column, line, column + 1)
    finding = in_file(path, Diagnostic(span, "error", "invalid-encoding", message))
    return Error(str(finding), [finding])


def write_text(path: str, text: str) -> None:
    """Replace a file all at once, or leave it as it was."""
    # A lone surrogate can only come from an escape in the input, and this writes that escape.
    data = text.encode(errors="backslashreplace")
    with _reporting("write", path):
        if os.path.abspath(path).startswith(_OPEN_STREAMS) or (
            os.path.exists(path) and not os.path.isfile(path)
        ):
            with open(path, "ab") as stream:  # a device or a pipe cannot be replaced
                stream.write(data)
        elif not os.path.basename(path):
            raise OSError("there is no file name")
        else:
            _replace(Path(os.path.realpath(path)), data)


def _replace(target: Path, data: bytes) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError("the file is read-only")
    scratch = target.with_name(f".pirls-{os.urandom(8).hex()}.tmp")
    try:
        with open(scratch, "xb") as stream:
            with suppress(FileNotFoundError):
                shutil.copymode(target, scratch)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(scratch, target)
    finally:
        scratch.unlink(missing_ok=True)


def model_file(path: str) -> str:
    """The `inference.json` of a folder, or else its one exported model. Any other path stands for itself."""
    if not os.path.isdir(path):
        return path
    with _reporting("read", path):
        paths = [os.path.join(path, name) for name in sorted(os.listdir(path)) if name[0] != "."]
    if (usual := os.path.join(path, MODEL_NAME)) in paths:
        return usual
    models = [file for file in paths if file.lower().endswith(".json") and _is_pir_file(file)]
    if len(models) == 1:
        return models[0]
    old = [file for file in paths if file.lower().endswith(".pdmodel")]
    if models:
        raise Error(f"{path} holds {len(models):,} models; name one, such as {models[0]}")
    if old:
        return old[0]  # reading it says what it is
    raise Error(f"cannot read {path}: it is a folder with no {MODEL_NAME} or other model in it")


def discover(path: str) -> list[str]:
    """The PIR files under a folder, in order, less the excluded. Any other path stands for itself.

    What cannot be opened is listed too, so that reading it says why.
    """
    if not os.path.isdir(path):
        return [path]
    from pirls.project.configuration import configuration_in  # which reads its files with this module

    found: list[str] = []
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
        found.extend(file for file in paths if not configuration.excludes(file) and _is_pir_file(file))
    return found


def is_wanted(path: str) -> bool:
    """Whether a file is PIR by its name and content, and its configuration does not exclude it."""
    from pirls.project.configuration import configuration_of

    return not configuration_of(path).excludes(path) and _is_pir_file(path)


def _is_pir_file(path: str) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix != ".json" or not os.path.isfile(path):
        return suffix == ".pir"
    from pirls.serial.sniff import is_pir

    try:
        data = Path(path).read_bytes()
    except OSError:
        return True
    # Only the ASCII matters here, and a model in the wrong encoding should be reported, not skipped.
    return is_pir(data.replace(b"\0", b"").decode("ascii", "ignore"))
