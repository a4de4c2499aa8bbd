"""The exported model on disk that an open file stands for."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from pygls.uris import to_fs_path

_TEXT_SCHEME = "pirls-text"  # `/DIR/NAME.pir` is the text of `/DIR/NAME.json`

Stamp = list[tuple[int, ...]]


def model_of(uri: str) -> str | None:
    """None for other schemes: what `git:` holds need not fit today's weights."""
    parts = urlsplit(uri)
    if parts.scheme not in ("file", _TEXT_SCHEME):
        return None
    stem, suffix = os.path.splitext(to_fs_path(parts._replace(scheme="file").geturl()) or "")
    if parts.scheme == _TEXT_SCHEME:
        return stem + ".json"
    return stem + suffix if suffix.lower() == ".json" else None


def stamp_of(model: str) -> Stamp:
    """Changes when the model's files do."""
    stamp: Stamp = []
    for path in (model, Path(model).with_suffix(".pdiparams")):
        with suppress(OSError, ValueError):
            status = os.stat(path)
            stamp.append((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return stamp
