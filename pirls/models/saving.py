"""The one way to save. It writes the right weights or nothing, and replaces only what was named."""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from pirls.base.collector import collection_paused
from pirls.base.findings import Error, Finding
from pirls.base.wording import shortened
from pirls.documents.files import (
    DATA_SUFFIX,
    FORM_OF_SUFFIX,
    is_same_file,
    is_stream,
    weights_path,
    write_text,
)
from pirls.documents.foreign_formats import refuse_foreign_format
from pirls.formats.written import Packed
from pirls.models.binding import Binding, weights_file_of
from pirls.models.companions import companions, is_copy_of
from pirls.models.contents import Contents, Format, contents_of, printed, refuse_to_lose_text
from pirls.models.destinations import (
    destination,
    is_own_data,
    refuse_to_replace_a_model,
    require_own_data,
    require_own_weights,
    weights_behind_link,
)
from pirls.models.folder.checking import check_yaml
from pirls.models.model import Model
from pirls.models.writing import follow, holds, locked, made, write_files
from pirls.targets.known import require_opset
from pirls.weights.stored import file_chunks


class Saved(NamedTuple):
    path: str  # of the model's file
    warnings: list[Finding]  # of the conversion
    cautions: list[str]  # about its files, such as that it has no weights
    notes: list[str]


def save(model: Model, path: str, format: Format, *, may_mean_source: bool = False) -> Saved:
    """Writes a model to a file or a folder. If this raises `Error`, nothing was written.

    With `may_mean_source`, the model's own folder stands for the file that it was read from.
    """
    require_opset(format.opset, format.target)
    file = _file_for(path, format, model.path if may_mean_source else None)
    if not format.form:
        format = format._replace(form="json" if format.target else FORM_OF_SUFFIX[Path(file).suffix.lower()])
    if format.form == "text" and not file.lower().endswith(".pir"):
        refuse_to_replace_a_model(file, "for text, name a .pir file")
    if format.style == "brief" or (format.is_plain and (is_stream(file) or not weights_path(file))):
        return _write_bare(model, file, format)
    if format.brings_weights:
        _adopt_weights(model, file)
    for op in model.binding.stored_ops() if format.needs_weights else ():
        model.binding.weight_of(op)
    if format.target:
        from pirls.models.deploying import contents_for

        contents = contents_for(model, format)
    else:
        contents = contents_of(model, file, format)
    return write(model, contents, file, makes_folder=file != path)


def rehearse(model: Model, format: Format) -> Saved:
    """Writes nothing, but raises `Error` if a save for a target, or else as JSON, would fail in any place."""
    model.binding.weights_to_save()
    if format.target:
        from pirls.models.deploying import contents_for

        return Saved(model.path, contents_for(model, format).warnings, [], [])
    return Saved(model.path, printed(model, format._replace(form="json")).warnings, [], [])


def _file_for(path: str, format: Format, source: str | None) -> str:
    if format.is_plain and not (os.path.isdir(path) or path.endswith(("/", os.sep))):
        refuse_foreign_format(path)
        return path
    return destination(
        path, format.target, suffix=".pir" if format.form == "text" else ".json", source=source
    )


def _write_bare(model: Model, file: str, format: Format) -> Saved:
    """Writes only the program, where no weights can go with it."""
    text, warnings = printed(model, format)
    refuse_to_lose_text(model, file)
    write_text(file, text)
    lack = old_weights_caution(model) if format.form == "json" else None
    return Saved(file, warnings, [lack] if lack else [], [])


def old_weights_caution(model: Model) -> str | None:
    """A warning for JSON that no weights go with, if it would misread those that the model came with."""
    binding = model.binding
    if binding.is_as_exported:
        return None
    from pirls.documents.tracing import record_in
    from pirls.models.misreading import reordering
    from pirls.models.rebinding import proven_record

    then = record_in(model.document())
    with suppress(Error):
        then = (binding.file and proven_record(model.document(), binding.file)) or then
    change = then and reordering(model, then)
    cure = "name a .json file, to get new ones" if binding.file else "convert the text in its model's folder"
    return change and f"the model's old weights no longer fit it ({change}); {cure}"


def _adopt_weights(model: Model, file: str) -> None:
    """A text without weights takes those of the model that it replaces, if it is a text of that model."""
    if model.binding.is_as_exported or model.is_edited or model.binding.file:
        return
    from pirls.models.misreading import is_text_of

    if (weights := weights_file_of(file)) and is_text_of(model, weights):
        model.binding = Binding(model.document(), model.program, model.path, weights)


def write(model: Model, contents: Contents, file: str, *, makes_folder: bool = False) -> Saved:
    """Puts what was made of `model` in place, after seeing that nothing else comes to harm."""
    if os.path.exists(file) and not os.path.isfile(file):
        raise Error(f"cannot write {file}: it is not a file")
    if not ((makes_folder and not os.path.islink(file)) or Path(file).resolve().parent.is_dir()):
        raise Error(f"cannot write {file}: its folder does not exist; create that first")
    with made(Path(file).parent) if makes_folder else nullcontext(), locked(file):
        following = companions(model, file) if contents.brings_weights else {}
        copies = {copy: original for copy, original in following.items() if not os.path.lexists(copy)}
        if contents.pack:
            _write_packed(contents.pack, file, copies)
        else:
            _write_pair(model, contents, file, copies)
    lack = None if contents.pack else _lack(model, contents, weights_path(file) or "")
    kept = [copy for copy, original in following.items() if not is_copy_of(copy, original)]
    cautions = [*filter(None, [lack]), *(f"kept {copy}, which differs from this model's" for copy in kept)]
    if contents.brings_weights:
        checked = check_yaml(file, model.program, model.sizes, model.selection)
        cautions += [f"{f.path}:{f.line}: {f.message} [{f.rule}]" for each in checked for f in each.findings]
    return Saved(file, contents.warnings, cautions, _notes(model, contents, copies))


def _write_pair(model: Model, contents: Contents, file: str, copies: Mapping[Path, Path]) -> None:
    beside = weights_path(file)
    assert beside
    if linked := weights_behind_link(file):
        _require_fit(model, contents, file, linked)
    weights = contents.weights if contents.brings_weights else None
    if weights is None:
        _require_fit(model, contents, file, beside)
    elif holds(beside, file_chunks(weights)):
        weights = None
    else:
        require_own_weights(file, beside, model.path if contents.is_as_bound else None)
    # Paddle rejects an empty weights file, while Paddle Lite demands one.
    chunks = file_chunks(weights or ()) if weights or contents.needs_weights_file else None
    write_files(file, [contents.program], None if weights is None else (beside, chunks), copies)
    if weights:
        follow(weights, beside)


def _write_packed(pack: Callable[[str], Packed], file: str, copies: Mapping[Path, Path]) -> None:
    beside = file + DATA_SUFFIX
    with collection_paused():
        content, data = pack(os.path.basename(beside))
    if data is None:
        owner = next(filter(is_own_data, (file, os.path.realpath(file))), None)
        write_files(owner or file, content, (owner + DATA_SUFFIX, None) if owner else None, copies)
    elif os.path.isfile(beside) and holds(beside, pack(os.path.basename(beside)).data or ()):
        write_files(file, content, None, copies)
    else:
        require_own_data(file)
        write_files(file, content, (beside, data), copies)


def _notes(model: Model, contents: Contents, copies: Collection[Path]) -> list[str]:
    notes, weights = [], model.binding.file
    if weights and contents.brings_weights and not is_same_file(weights.path, weights_path(model.path) or ""):
        notes.append(f"took the weights in {weights.name}, whose model the text was printed from")
    if copies:
        notes.append(f"copied {shortened(', '.join(copy.name for copy in copies), 200)}")
    return notes


def _require_fit(model: Model, contents: Contents, file: str, weights: str) -> None:
    """Refuses a file that would misread weights which stay as they are."""
    from pirls.models.misreading import misreading

    is_own = bool(model.binding.file and is_same_file(model.binding.file.path, weights))
    if not os.path.exists(weights) or (is_own and contents.keeps_record):
        return
    if contents.weights is None:
        if cause := misreading(model, weights):
            own = weights_path(model.path)
            cure = f"convert it where {own} is its weights, or " if own and not model.binding.file else ""
            raise Error(
                f"cannot write {file}: the program has no weights of its own, and those beside it "
                f"do not fit ({cause}); {cure}choose another name"
            )
    elif not holds(weights, file_chunks(contents.weights)):
        link = "it is a link to the model that uses" if contents.brings_weights else "it would be read with"
        raise Error(f"cannot write {file}: {link} {weights}, which holds other weights; choose another name")


def _lack(model: Model, contents: Contents, beside: str) -> str | None:
    """A warning, if the result should have got weights and there were none."""
    if contents.weights is not None or not contents.brings_weights or not model.binding.stored_ops():
        return None
    source = weights_path(model.path)
    missing = f"{source} is missing" if source else "the program came from no model's file"
    if os.path.exists(beside):
        return f"{missing}, so the result goes with the old {beside}"
    return "; ".join(filter(None, [f"{missing}, so the result has no weights", old_weights_caution(model)]))
