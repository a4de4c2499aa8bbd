"""Writes a model and its weights as a pair. The command line and the API both come here."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pirls.base.findings import Error, Finding
from pirls.dialects.releases import Release
from pirls.documents.conversion import Converted, convert
from pirls.documents.decoding import decode
from pirls.documents.document import Form
from pirls.documents.files import (
    FORM_OF_SUFFIX,
    MODEL_NAME,
    MODEL_SUFFIXES,
    model_file,
    read_bytes,
    read_text,
    reporting,
    staged,
    weights_path,
    write_bytes,
)
from pirls.documents.foreign_formats import refuse_foreign_format
from pirls.ir.program import Program
from pirls.ir.source import STRAY_BYTE
from pirls.ir.weight import Weight
from pirls.lint.rules.files import UNPORTABLE_WEIGHTS
from pirls.models.binding import Binding
from pirls.models.misfits import weights_misfit
from pirls.models.model import Model
from pirls.models.parameters import saved_variables
from pirls.models.replacing import parameter_change
from pirls.weights.reshaped import source_of
from pirls.weights.stored import StoredWeight, WeightsFile
from pirls.weights.writing import file_chunks

# A comment other than the header, or a line that starts as no op, argument or brace does.
_BESIDES_OPS = re.compile(r"(?:^|\s)//(?! pir )|^[ \t]*[^\s/({}^\"%]", re.MULTILINE)


def save_model(model: Model, path: str, paddle: Release | None = None) -> list[Finding]:
    """`path` is JSON, text or a folder. Returns the warnings of the conversion."""
    file = destination(path)
    converted = _converted(model, FORM_OF_SUFFIX[Path(file).suffix.lower()], paddle)
    content: str | bytes = converted.text
    if content is model.text:
        content = _as_stored(model)
    else:
        _refuse_to_lose_text(model, file)
    write_model(content, model.binding, file, makes_folder=file != path)
    return [*map(model.in_whole_file, converted.warnings)]


def destination(path: str) -> str:
    """The model's file. A path without an extension is a folder, which need not exist."""
    if os.path.isdir(path):
        has_model = any(Path(path).glob("*.pdiparams")) and any(Path(path).glob("*.json"))
        found = model_file(path) if has_model else ""
        return found if found.lower().endswith(".json") else os.path.join(path, MODEL_NAME)
    refuse_foreign_format(path)
    suffix = os.path.splitext(path)[1].lower()
    if path and not suffix and not os.path.exists(path):
        return os.path.join(path, MODEL_NAME)
    if suffix not in FORM_OF_SUFFIX:
        advice = f", such as {os.path.join(path, '')}" if path and not os.path.exists(path) else ""
        raise Error(f"cannot write {path or repr(path)}: name a .json file, a .pir file or a folder{advice}")
    return path


def _converted(model: Model, form: Form, paddle: Release | None) -> Converted:
    document = model.document([paddle] if paddle else [])
    target = document.options.paddle
    # A text's release is only fixed by the header that converting gives it.
    is_as_read = not model.is_edited and form == document.source.form
    is_as_read &= form == "json" or not (target or document.options.from_paddle)
    if is_as_read and not target:
        return Converted(model.text, [])
    converted = convert(document, model.path, to=form, paddle=target)
    is_as_read &= target is not None and target.version == model.program.version
    return converted._replace(text=model.text) if is_as_read else converted


def _as_stored(model: Model) -> bytes:
    """With the mark, the encoding and the stray bytes of its file, if that is still as it was read."""
    data = read_bytes(model.path) if os.path.isfile(model.path) else b""
    with suppress(Error):
        if decode(data, model.path) == model.text:
            return data
    return model.text.encode(
        errors="surrogateescape" if STRAY_BYTE.search(model.text) else "backslashreplace"
    )


def _refuse_to_lose_text(model: Model, path: str) -> None:
    """A program is printed anew, without the comments and the log around it."""
    is_source = os.path.isfile(path) and os.path.isfile(model.path) and os.path.samefile(path, model.path)
    if is_source and model.document().source.form == "text" and _BESIDES_OPS.search(read_text(path)):
        raise Error(f"cannot write {path}: its comments and other text would be lost; choose another name")


def write_model(content: str | bytes, binding: Binding, path: str, *, makes_folder: bool = False) -> None:
    """Writes the program to `path` and its weights beside it, or neither."""
    beside = weights_path(path)
    if beside is None:
        raise Error(f"cannot write weights beside {path}: name a .json or .pir file")
    if os.path.exists(path) and not os.path.isfile(path):
        raise Error(f"cannot write {path}: it is not a file")
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    weights = binding.weights_to_save()
    linked = _weights_of_linked_model(path, beside)
    if weights is None:
        for file in filter(None, (beside, linked)):
            _require_fit(binding.program, path, file)
    elif linked and not _holds(linked, weights):
        raise Error(f"cannot write {path}: it is a link to the model that uses {linked}; choose another name")
    if makes_folder and (folder := os.path.dirname(path)):  # only now, so that bad weights leave none behind
        with reporting("write", folder):
            os.makedirs(folder, exist_ok=True)
    if weights is None or _holds(beside, weights):
        write_bytes(path, data)
        return
    if os.path.exists(beside) and not os.path.isfile(beside):
        raise Error(f"cannot write {beside}: it is not a file")
    if sharer := _other_model(path, beside):
        name = Path(path)
        raise Error(
            f"cannot write {path}: it needs other weights than {beside}, which {sharer} uses too; "
            f"choose another name, such as {name.with_stem(name.stem + '_new')}"
        )
    _replace_pair(path, data, beside, weights)
    _follow(weights, WeightsFile(beside))


def _require_fit(program: Program, path: str, beside: str) -> None:
    if not os.path.exists(beside):
        return
    misfit = weights_misfit(program, beside)
    if misfit and misfit.rule is not UNPORTABLE_WEIGHTS:
        cause: str | None = f"{beside} {misfit.message}"
    elif not saved_variables(program):
        cause = f"it has no parameters for {beside}" if os.path.getsize(beside) else None
    else:
        cause = parameter_change(program, str(Path(path).with_suffix(".json")))
    if cause:
        raise Error(
            f"cannot write {path}: the program has no weights of its own, and those beside it "
            f"do not fit ({cause}); choose another name"
        )


def _weights_of_linked_model(path: str, beside: str) -> str | None:
    """A program is written through a link, but its weights go beside the link."""
    other = weights_path(os.path.realpath(path))
    is_apart = other and os.path.exists(other) and os.path.realpath(other) != os.path.realpath(beside)
    return other if is_apart else None


def _holds(path: str, weights: Sequence[Weight]) -> bool:
    if not os.path.isfile(path):
        return not weights
    with reporting("read", path), open(path, "rb") as stream:
        return all(stream.read(len(chunk)) == chunk for chunk in file_chunks(weights)) and not stream.read(1)


def _other_model(path: str, beside: str) -> str | None:
    """A model file that reads these weights: by its name, or through a link to or from this folder."""
    if not os.path.exists(beside):
        return None
    real = Path(os.path.realpath(beside))
    links = [file for file in Path(beside).parent.glob("*.pdiparams") if os.path.realpath(file) == str(real)]
    models = (file.with_suffix(suffix) for file in (Path(beside), *links, real) for suffix in MODEL_SUFFIXES)
    others = (file for file in models if file.is_file() and os.path.realpath(file) != os.path.realpath(path))
    return next(map(str, others), None)


def _replace_pair(path: str, data: bytes, beside: str, weights: Sequence[Weight]) -> None:
    """No system replaces two files at once, so the old weights step aside before the model changes.

    A model thus never lies beside another's weights, even if the process is killed between the renames.
    """
    model, target = Path(os.path.realpath(path)), Path(os.path.realpath(beside))
    with (
        reporting("write", path),
        staged(model, [data]) as new_model,
        reporting("write", beside),
        staged(target, file_chunks(weights)) as new_weights,
    ):
        old_weights = new_weights.with_suffix(".old")
        try:
            if target.exists():
                os.replace(target, old_weights)
            with reporting("write", path):
                os.replace(new_model, model)
            if weights:  # Paddle rejects an empty file
                os.replace(new_weights, target)
        finally:
            if new_model.exists():
                if old_weights.exists():
                    os.replace(old_weights, target)
            elif weights and new_weights.exists():
                os.replace(new_weights, target)
            old_weights.unlink(missing_ok=True)


def _follow(weights: Sequence[Weight], file: WeightsFile) -> None:
    """Weights that pointed into the file that was replaced now point into the new one."""
    moving = {
        index: weight
        for index, weight in enumerate(map(source_of, weights))
        if isinstance(weight, StoredWeight) and weight.file.path == file.path
    }
    written = file.weights() if moving else []
    for index, weight in moving.items():
        weight.file, weight.tensor = file, written[index].tensor
