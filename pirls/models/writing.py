"""Puts a model's files in place: all of them, or none."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pirls.documents.files import is_same_file, reporting, staged, weights_path
from pirls.ir.program import Weight
from pirls.weights.stored import StoredWeight, WeightsFile, source_of

_PIECE = 1 << 20


@contextmanager
def made(folder: Path) -> Iterator[None]:
    """Creates a folder, and takes it away again if nothing comes to be written there."""
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        with reporting("write", str(folder)):
            folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        with suppress(OSError):
            for each in missing:
                each.rmdir()
        raise


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Makes saves to one folder wait for each other."""
    from filelock import FileLock

    file = Path(os.path.realpath(path)).with_name(".pirls.lock")
    with reporting("write", path), FileLock(file, mode=0o666):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows keeps an open file, which the lock then removes
                file.unlink()


def holds(path: str, chunks: Iterable[bytes]) -> bool:
    """Whether a file has just these bytes."""
    if not os.path.isfile(path):
        return False
    with reporting("read", path), open(path, "rb") as stream:
        return all(stream.read(len(chunk)) == chunk for chunk in chunks) and not stream.read(1)


def write_files(
    path: str,
    content: Iterable[bytes],
    weights: tuple[str, Iterable[bytes] | None] | None,
    copies: Mapping[Path, Path],
) -> None:
    """Writes a model with its weights and companions.

    `weights` is a file with its new bytes, or with None to remove it. `copies` gives each one's original.
    """
    # Links into a store, as a cache makes, are replaced themselves: other models may share what they lead to.
    is_pair = not weights or weights_path(os.path.realpath(path)) == os.path.realpath(weights[0])
    place = os.path.realpath if is_pair else os.path.abspath
    model = Path(place(path))
    with ExitStack() as stack:

        def stage(name: str, chunks: Iterable[bytes]) -> Path:
            with reporting("write", name):
                return stack.enter_context(staged(Path(place(name)), chunks))

        new_model = stage(path, content)
        new_weights = stage(weights[0], weights[1]) if weights and weights[1] is not None else None
        new_copies = {copy: stage(str(copy), _pieces(original)) for copy, original in copies.items()}
        with reporting("write", path):
            for copy, new_copy in new_copies.items():
                os.replace(new_copy, copy)
            if weights:
                _replace_pair(new_model, model, new_weights, Path(place(weights[0])))
            else:
                os.replace(new_model, model)


def _pieces(file: Path) -> Iterator[bytes]:
    with reporting("read", str(file)), file.open("rb") as stream:
        yield from iter(lambda: stream.read(_PIECE), b"")


def _replace_pair(new_model: Path, model: Path, new_weights: Path | None, weights: Path) -> None:
    """No system replaces two files at once, so the old weights step aside before the model changes.

    A model thus never lies beside another's weights, even if the process is killed between the renames.
    """
    old_weights = weights.with_name(new_model.stem + ".old")
    try:
        if weights.exists():
            os.replace(weights, old_weights)
        os.replace(new_model, model)
        if new_weights:
            os.replace(new_weights, weights)
    finally:
        if new_model.exists():
            if old_weights.exists():
                os.replace(old_weights, weights)
        elif new_weights and new_weights.exists():
            os.replace(new_weights, weights)
        old_weights.unlink(missing_ok=True)


def follow(weights: Sequence[Weight], path: str) -> None:
    """Weights that pointed into the file that was replaced now point into the new one."""
    file = WeightsFile(path)
    moving = {
        index: weight
        for index, weight in enumerate(map(source_of, weights))
        if isinstance(weight, StoredWeight) and is_same_file(weight.file.path, path)
    }
    written = file.weights() if moving else []
    for index, weight in moving.items():
        weight.file, weight.tensor = file, written[index].tensor
