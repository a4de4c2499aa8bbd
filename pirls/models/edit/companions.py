"""The other files in a model's folder, such as `inference.yml`."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from pirls.base.wording import shortened
from pirls.documents.files import WEIGHTS_SUFFIX, is_pir_file, reporting

_LARGEST_SEARCHED = 16 << 20


def copy_companions(source: Path, target: Path, changed: Sequence[str]) -> list[str]:
    """Copies those that the target folder lacks. Returns notes on that, and on any that name a change."""
    with reporting("read", str(source)):
        files = sorted(filter(_is_companion, source.iterdir()))
    copied = [file.name for file in files if not os.path.lexists(target / file.name)]
    for name in copied:
        with reporting("copy", f"{source / name} to {target}"):
            shutil.copyfile(source / name, target / name)
    notes = [f"copied {shortened(', '.join(copied), 200)}"] if copied else []
    for file in (target / file.name for file in files):
        if named := _mentioned(file, changed):
            listed = shortened(", ".join(f'"{name}"' for name in named), 200)
            notes.append(f"{file} names {listed}, which changed; it may need an update")
    return notes


def _is_companion(file: Path) -> bool:
    """A `.pdiparams.info` lists the old parameters, and `jit.load` would go by it."""
    is_model = WEIGHTS_SUFFIX in file.suffixes or file.suffix == ".pdmodel" or is_pir_file(str(file))
    return file.is_file() and not file.name.startswith(".") and not is_model


def _mentioned(file: Path, names: Sequence[str]) -> list[str]:
    with reporting("read", str(file)):
        if not file.is_file() or file.stat().st_size > _LARGEST_SEARCHED:
            return []
        data = file.read_bytes()
    text = "" if b"\0" in data else data.decode(errors="replace")
    return [name for name in names if name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)]
