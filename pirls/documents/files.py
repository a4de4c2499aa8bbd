"""Reads and writes users' files.

An `Error` with findings is about a file's content. One without is about its path.
"""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal

from pirls.base.findings import Diagnostic, Error
from pirls.base.spans import START
from pirls.documents.decoding import content_error, decode, refuse_impostor
from pirls.serial.impostors import impostor

STDIN_NAME = "<stdin>"
MODEL_NAME = "inference.json"
FORM_OF_SUFFIX: dict[str, Literal["json", "text"]] = {".json": "json", ".pir": "text", ".txt": "text"}
MODEL_SUFFIXES = (".json", ".pir", ".pdmodel")
LARGEST_FILE = 512 << 20
_PIECE = 1 << 20
_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
WEIGHTS_SUFFIX = ".pdiparams"
ONNX_SUFFIX = ".onnx"
DATA_SUFFIX = ".data"  # after the whole name of an ONNX model that cannot hold its weights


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
    stated = os.fstat(stream.fileno()).st_size if size == _PIECE and stream.seekable() else 0
    if 0 < stated <= LARGEST_FILE:  # joining pieces would copy it all once more
        stream.seek(-size, os.SEEK_CUR)
        return stream.read(stated)
    is_too_large = stated > LARGEST_FILE
    while len(pieces[-1]) == _PIECE and not is_too_large:
        pieces.append(stream.read(_PIECE))
        size += len(pieces[-1])
        is_too_large = size > LARGEST_FILE
    if is_too_large:
        refuse_impostor(pieces[0], path)
        raise OSError(f"it is larger than {LARGEST_FILE >> 20} MiB, which is the most that pirls reads")
    return b"".join(pieces)


def read_bytes(path: str) -> bytes:
    if lacks_program(path):
        weights, missing = os.path.basename(path), Path(path).with_suffix(".json").name
        message = (
            f"{missing} is missing: {weights} holds only a model's weights, and needs its program beside it"
        )
        raise content_error(path, Diagnostic(START, "error", "no-program", message))
    with reporting("read", path), open(path, "rb") as stream:
        return _read_all(stream, path)


def read_text(path: str) -> str:
    return decode(read_bytes(path), path)


def read_stdin() -> bytes:
    if sys.stdin is None:
        raise Error("cannot read standard input: it is closed")
    with reporting("read", "standard input"):
        return _read_all(sys.stdin.buffer, STDIN_NAME)


def write_text(path: str, text: str) -> None:
    # A lone surrogate can only come from an escape in the input, and this writes that escape.
    write_bytes(path, text.encode(errors="backslashreplace"))


def is_stream(path: str) -> bool:
    """Whether this is a device or a pipe, which cannot be replaced."""
    return os.path.abspath(path).startswith(_OPEN_STREAMS) or (
        os.path.exists(path) and not os.path.isfile(path)
    )


def is_same_file(one: str | Path, other: str | Path) -> bool:
    """False if either is missing."""
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def write_bytes(path: str, data: bytes) -> None:
    """Replace a file all at once, or leave it as it was."""
    with reporting("write", path):
        if is_stream(path):
            with open(path, "ab") as stream:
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
    return stem + WEIGHTS_SUFFIX if suffix.lower() in (*MODEL_SUFFIXES, *FORM_OF_SUFFIX) else None


def weights_beside(path: str) -> str | None:
    """The `NAME.pdiparams` of a `NAME.json`, if there is one."""
    stem, suffix = os.path.splitext(path)
    weights = stem + WEIGHTS_SUFFIX
    return weights if suffix.lower() == ".json" and os.path.lexists(weights) else None


def lacks_program(path: str) -> bool:
    """Whether these are weights in a folder without a program. Paddle's predictor can pair any two names."""
    file = Path(path)
    if file.suffix != WEIGHTS_SUFFIX or not os.path.isfile(path):
        return False
    with reporting("read", str(file.parent)):
        return not any(
            other.suffix == ".pdmodel" or other.name == "__model__" or is_pir_file(str(other))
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
    models = [file for file in paths if file.lower().endswith(".json") and is_pir_file(file)]
    if len(models) == 1:
        return models[0]
    others = [file for file in paths if file.lower().endswith((".pdmodel", ONNX_SUFFIX))]
    if models:
        raise Error(f"{path} holds {len(models):,} models; name one, such as {models[0]}")
    if unusable := others or [*filter(lacks_program, paths)]:
        return unusable[0]  # reading it says what it is
    raise Error(f"cannot read {path}: it is a folder with no {MODEL_NAME} or other model in it")


def is_pir_file(path: str) -> bool:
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
