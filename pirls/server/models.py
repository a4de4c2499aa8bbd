"""The exported model on disk that an open file stands for."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from pygls.uris import to_fs_path

from pirls.models.folder.checking import yaml_files

_TEXT_SCHEME = "pirls-text"  # `/DIR/NAME.pir` is the text of `/DIR/NAME.json`

Stamp = list[tuple[int, ...]]


def file_of(uri: str) -> str | None:
    """The file beside which the weights lie. None for other schemes: what `git:` holds need not fit them."""
    parts = urlsplit(uri)
    if parts.scheme not in ("file", _TEXT_SCHEME):
        return None
    path = to_fs_path(parts._replace(scheme="file").geturl()) or ""
    return os.path.splitext(path)[0] + ".json" if parts.scheme == _TEXT_SCHEME else path


def model_of(uri: str) -> str | None:
    path = file_of(uri)
    return path if path and path.lower().endswith(".json") else None


def stamp_of(model: str) -> Stamp:
    """Changes when the model's files do."""
    stamp: Stamp = []
    for path in (Path(model), Path(model).with_suffix(".pdiparams"), *map(Path, yaml_files(model))):
        with suppress(OSError, ValueError):
            status = os.stat(path)
            stamp.append((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return stamp
