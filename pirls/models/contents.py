"""What a save writes: the bytes of the program's file, and the weights that go with them."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from pirls.base.findings import Error, Finding
from pirls.dialects.releases import Release
from pirls.documents.conversion import Converted, Style, convert
from pirls.documents.decoding import decode, encoded_like
from pirls.documents.document import Form
from pirls.documents.files import is_same_file, read_bytes, read_text
from pirls.documents.weights_record import Record, find_record, read_record, record_of, spelled
from pirls.formats.written import Packed
from pirls.ir.program import Weight
from pirls.ir.source import STRAY_BYTE
from pirls.models.model import Model
from pirls.targets.known import Target

# A comment that pirls did not write, or a line that starts as no op, argument or brace does.
_BESIDES_OPS = re.compile(r"(?:^|\s)//(?! pir | weights-record: )|^[ \t]*[^\s/({}^\"%]", re.MULTILINE)


class Format(NamedTuple):
    """What a user can ask of a save, besides its place."""

    paddle: Release | None = None
    target: Target | None = None
    form: Form | None = None  # by default, what the file's extension says
    style: Style = "exact"
    indent: bool = False
    is_conversion: bool = False  # printed anew even if unchanged; as text, it leaves its weights behind
    needs_weights: bool = False
    opset: int | None = None  # by default, the configuration's or else the target's

    @property
    def is_plain(self) -> bool:
        """Whether any file's name will do, since nothing has to lie beside it."""
        return self.is_conversion and not (self.needs_weights or self.target)

    @property
    def brings_weights(self) -> bool:
        return not (self.is_plain and self.form == "text")


class Contents(NamedTuple):
    program: bytes
    weights: list[Weight] | None  # None if there are none at hand
    warnings: list[Finding]
    brings_weights: bool = True
    needs_weights_file: bool = False  # even without parameters
    is_as_bound: bool = False  # JSON with all the parameters of the source, as they were read
    keeps_record: bool = False  # text that binds to the source's weights file as the source does
    pack: Callable[[str], Packed] | None = None  # in place of `program` and `weights`, if one file holds both


def contents_of(model: Model, file: str, format: Format) -> Contents:
    """The contents of a save as JSON or text."""
    text, warnings = printed(model, format)
    is_as_read = text is model.text
    if not is_as_read:
        refuse_to_lose_text(model, file)
    if not format.brings_weights:
        return _looked_at(model, text, warnings, file, format.style)
    weights = model.binding.weights_to_save() if model.binding.stored_ops() else []
    if format.form == "text" and weights:
        text = _with_record(model, text, weights, is_as_read)
    data = _as_stored(model, text) if is_as_read else text.encode(errors="backslashreplace")
    return Contents(data, weights, warnings, is_as_bound=format.form == "json" and not model.is_edited)


def printed(model: Model, format: Format) -> Converted:
    """The program to write. Its text is `model.text` itself where there is nothing to change."""
    assert format.form
    document = model.document()
    if format.paddle and format.paddle != document.options.paddle:
        document = model.document([format.paddle])
    release = document.options.paddle
    # A text's release is only fixed by the header that converting gives it.
    is_as_read = not (format.is_conversion or model.is_edited) and format.form == document.source.form
    is_as_read &= format.form == "json" or not (release or document.options.from_paddle)
    if is_as_read and not release:
        return Converted(model.text, [])
    with model.in_whole_file_terms():
        text, warnings = convert(
            document,
            model.path,
            to=format.form,
            paddle=release,
            style=format.style,
            indent=format.indent,
            witness=_witness(model, format),
        )
    is_as_read &= release is not None and release.version == model.program.version
    return Converted(model.text if is_as_read else text, [*map(model.in_whole_file, warnings)])


def _witness(model: Model, format: Format) -> Record | None:
    if format.form != "text" or model.binding.is_as_exported or not model.binding.file:
        return None
    from pirls.models.rebinding import proven_record

    with suppress(Error):
        return proven_record(model.document(), model.binding.file)
    return None


def _looked_at(model: Model, text: str, warnings: list[Finding], file: str, style: Style) -> Contents:
    """Text without weights, which is how people look at a model, even at one whose weights are damaged."""
    weights = None
    with suppress(Error):
        weights = model.binding.weights_to_save()
    keeps_record = style == "exact" or not model.binding.is_rearranged
    data = text.encode(errors="backslashreplace")
    return Contents(data, weights, warnings, brings_weights=False, keeps_record=keeps_record)


def _with_record(model: Model, text: str, weights: list[Weight], is_as_read: bool) -> str:
    """The text, with a record of the weights file that is about to be written."""
    from pirls.documents.document import labels_of
    from pirls.models.rebinding import weights_checksum
    from pirls.text.printer import printed_names

    document, program = model.document(), model.program
    if not (found := find_record(text.splitlines())):
        return text
    labels = labels_of(document, program) if is_as_read else printed_names(program, document.table(program))
    record, old = record_of(program, labels.__getitem__), read_record(text.splitlines())
    if is_as_read and old and old.marks == record.marks and not model.binding.is_rearranged:
        return text
    return text.replace(found[1][0], spelled(record._replace(weights=weights_checksum(weights))))


def _as_stored(model: Model, text: str) -> bytes:
    """The text with the mark, encoding and stray bytes of the model's file, if that is as it was read."""
    data = read_bytes(model.path) if os.path.isfile(model.path) else b""
    with suppress(Error):
        if decode(data, model.path) == model.text:
            return encoded_like(data, model.text, text, model.path)
    return text.encode(errors="surrogateescape" if STRAY_BYTE.search(text) else "backslashreplace")


def refuse_to_lose_text(model: Model, file: str) -> None:
    """A program is printed anew, without the comments and the log around it."""
    is_source = os.path.isfile(file) and is_same_file(file, model.path)
    if is_source and model.document().source.form == "text" and _BESIDES_OPS.search(read_text(file)):
        raise Error(f"cannot write {file}: its comments and other text would be lost; choose another name")
