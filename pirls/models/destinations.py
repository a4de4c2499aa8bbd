"""Which file a name stands for, and what a save there must not replace."""

import mmap
import os
from pathlib import Path

from pirls.base.findings import Error
from pirls.documents.files import (
    DATA_SUFFIX,
    FORM_OF_SUFFIX,
    MODEL_NAME,
    MODEL_SUFFIXES,
    ONNX_SUFFIX,
    WEIGHTS_SUFFIX,
    is_pir_file,
    is_same_file,
    reporting,
    weights_path,
)
from pirls.documents.foreign_formats import refuse_foreign_format
from pirls.targets.known import LEGACY_SUFFIX, TARGETS, Target
from pirls.weights.headers import varint


def names_folder(path: str) -> bool:
    """A path without an extension is a folder, which need not exist."""
    return os.path.isdir(path) or bool(path and not os.path.splitext(path)[1] and not os.path.exists(path))


def destination(
    path: str, target: Target | None = None, *, suffix: str = ".json", source: str | None = None
) -> str:
    """The model's file. A folder means its `inference.*`, but the folder of `source` means that file."""
    if names_folder(path):
        stem, own_suffix = os.path.splitext(os.path.basename(source or ""))
        is_own = source and own_suffix.lower() in FORM_OF_SUFFIX and is_same_file(Path(source).parent, path)
        if not is_own:
            stem, own_suffix = Path(MODEL_NAME).stem, suffix
        return os.path.join(path, stem + (target.suffix if target else own_suffix))
    given = os.path.splitext(path)[1].lower()
    if target and given != target.suffix:
        others = [each.name for each in TARGETS.values() if each.suffix == given == LEGACY_SUFFIX]
        advice = f", or one of the targets {', '.join(others)}" if others else ""
        wanted = f"a {target.suffix} file or a folder{advice}"
        raise Error(f"cannot write {path or repr(path)} for {target.title}: name {wanted}")
    if not target and given not in FORM_OF_SUFFIX:
        refuse_foreign_format(path)
        advice = f", such as {os.path.join(path, '')}" if path and not os.path.exists(path) else ""
        raise Error(f"cannot write {path or repr(path)}: name a .json file, a .pir file or a folder{advice}")
    return path


def refuse_to_replace_a_model(path: str, advice: str) -> None:
    """Keeps output that Paddle cannot load, such as a picture, from replacing a model's file."""
    suffixes = (WEIGHTS_SUFFIX, LEGACY_SUFFIX, ONNX_SUFFIX, ONNX_SUFFIX + DATA_SUFFIX)
    if os.path.isfile(path) and (path.lower().endswith(suffixes) or is_pir_file(path)):
        raise Error(f"cannot write {path}: it is part of a model; {advice}")


def require_own_weights(path: str, beside: str, spared: str | None) -> None:
    """Only the named file's weights may be replaced. `spared` is a text that can follow them."""
    if not os.path.exists(beside):
        return
    if not os.path.isfile(beside):
        raise Error(f"cannot write {beside}: it is not a file")
    users = [user for user in _users(beside) if os.path.realpath(user) != os.path.realpath(path)]
    others = [user for user in users if not (spared and is_same_file(user, spared))]
    others = [user for user in others if not (is_same_file(user, path) and user.stat().st_nlink == 1)]
    _refuse_sharing(path, beside, others, is_owned=bool(users) or os.path.exists(path))


def require_own_data(path: str) -> None:
    """As `require_own_weights`, for the data file of an ONNX model."""
    if os.path.isfile(beside := path + DATA_SUFFIX):
        _refuse_sharing(path, beside, _other_data_users(path), is_owned=_names_data(Path(path), beside))
    elif os.path.exists(beside):
        raise Error(f"cannot write {beside}: it is not a file")


def is_own_data(path: str) -> bool:
    """Whether this ONNX model has a data file, which no other reads."""
    beside = path + DATA_SUFFIX
    return os.path.isfile(beside) and _names_data(Path(path), beside) and not _other_data_users(path)


def _other_data_users(path: str) -> list[Path]:
    """A copy of an ONNX model still names the data file of the original."""
    model = Path(path)
    files = (file for file in sorted(model.parent.iterdir()) if file.suffix.lower() == ONNX_SUFFIX)
    others = (file for file in files if not is_same_file(file, model) or file.stat().st_nlink > 1)
    return [file for file in others if file != model and _names_data(file, path + DATA_SUFFIX)]


def _names_data(model: Path, data: str) -> bool:
    """Searches for the entry, since parsing would take the whole model into memory."""
    if not (model.is_file() and model.stat().st_size):
        return False
    name = os.fsencode(os.path.basename(data))
    entries = [b"location\x12" + varint(len(each)) + each for each in (name, b"./" + name)]
    with (
        reporting("read", str(model)),
        model.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return any(content.find(entry) >= 0 for entry in entries)


def _refuse_sharing(path: str, beside: str, others: list[Path], *, is_owned: bool) -> None:
    name = Path(path)
    advice = f"choose another name, such as {name.with_stem(name.stem + '_new')}"
    for user in others:
        raise Error(
            f"cannot write {path}: it needs other weights than {beside}, which {user} uses too; "
            f"{advice}, or remove {user.name} if you no longer need it"
        )
    if not is_owned and os.path.getsize(beside):
        raise Error(f"cannot write {path}: that would replace {beside}, which holds other weights; {advice}")


def _users(weights: str) -> list[Path]:
    """The model files that read these weights: by their names, or through a link to or from this folder."""
    own, real = Path(weights).parent, Path(weights).resolve().parent
    files = [*own.iterdir(), *(() if is_same_file(own, real) else real.iterdir())]
    return sorted(
        file
        for file in files
        if file.suffix.lower() in MODEL_SUFFIXES
        and file.is_file()
        and is_same_file(file.with_suffix(WEIGHTS_SUFFIX), weights)
    )


def weights_behind_link(path: str) -> str | None:
    """The weights of the file that a link leads to. A save writes through it, but its own go beside it."""
    beside, other = weights_path(path), weights_path(os.path.realpath(path))
    return other if other and os.path.exists(other) and not (beside and is_same_file(other, beside)) else None
