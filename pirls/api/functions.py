"""The functions of `import pirls` that read, check, edit and write."""

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal, get_args

from pirls.api.arguments import (
    Path,
    name_of,
    pairs_of,
    path_of,
    release_of,
    require_choice,
    shapes_of,
    target_name_of,
    value_of,
    values_of,
)
from pirls.api.live import is_live, running_release, with_call_stacks
from pirls.api.views import Program
from pirls.base.findings import Error, Finding
from pirls.documents.config.configuration import options_for_checking
from pirls.documents.conversion import Style, convert
from pirls.documents.decoding import refuse_impostor, refuse_text_impostor
from pirls.documents.document import Document, Form
from pirls.documents.files import read_text
from pirls.models.checking import check_file
from pirls.models.discovery import discover
from pirls.models.edit.report import Report
from pirls.models.opening import Opened, open_file
from pirls.serial.impostors import HEAD_SIZE
from pirls.targets.known import TARGETS, require_opset, target_for

Values = str | int | Sequence[str | int] | Mapping[str, str | int]


def load(path: Path, *, from_paddle: str | None = None) -> Program:
    """Read the one program in a file of text or JSON, or in a model's folder.

    `from_paddle`, such as "3.1", is the release that printed a text.
    """
    printer = release_of(from_paddle, "from_paddle")
    opened = open_file(
        path_of(path), lambda name: options_for_checking(name)._replace(from_paddle=printer), stdin=False
    )
    return Program(opened.sole_model())


def loads(text: str | object, *, from_paddle: str | None = None) -> Program:
    """Read the one program in a string of text or JSON, or a live Paddle program with its call stacks."""
    if is_live(text):
        text, from_paddle = with_call_stacks(text), from_paddle or running_release()
    if not isinstance(text, str):
        raise Error(f"expected a str, but got {type(text).__name__}")
    refuse_impostor(text[:HEAD_SIZE].encode(errors="replace"), "<string>")
    refuse_text_impostor(text, "<string>")
    options = options_for_checking(None)._replace(from_paddle=release_of(from_paddle, "from_paddle"))
    text = text.removeprefix("\ufeff")
    return Program(Opened(Document(text, options), "<string>", text).sole_model())


def as_program(given: Program | Path | object) -> Program:
    if isinstance(given, Program):
        return given
    return loads(str(given), from_paddle=running_release()) if is_live(given) else load(path_of(given))


def _require_program(given: object) -> None:
    if not isinstance(given, Program):
        raise Error(f"expected a Program from load() or loads(), but got {type(given).__name__}")


def dumps(
    program: Program,
    *,
    to: Literal["json", "text"] = "json",
    paddle: str | None = None,
    style: Literal["exact", "paddle", "brief"] = "exact",
) -> str:
    """Write a program as JSON or text, for the release `paddle`. What had to be assumed is a warning."""
    _require_program(program)
    require_choice("to", to, get_args(Form))
    require_choice("style", style, get_args(Style))
    if (to, style) == ("json", "brief"):
        raise Error('style "brief" is for text; pass to="text"')
    release = release_of(paddle, "paddle")
    document = program._model.document([release] if release else [])
    converted = convert(document, program._model.path, to=to, paddle=document.options.paddle, style=style)
    for warning in converted.warnings:
        warnings.warn(str(program._model.in_whole_file(warning)), stacklevel=2)
    return converted.text


def save(
    program: Program,
    path: Path,
    *,
    paddle: str | None = None,
    target: str | None = None,
    opset: int | None = None,
) -> None:
    """Write a program to a `.json` file, a `.pir` file or a folder, with its weights beside it.

    With a `target`, such as "lite", write what that runtime reads. A `.pdmodel` file alone means "paddle2",
    and an `.onnx` file "onnx", whose `opset` is from 11 to 19, and 17 unless it is configured.
    """
    _require_program(program)
    file, release = path_of(path), release_of(paddle, "paddle")
    from pirls.models import saving
    from pirls.models.contents import Format

    format = Format(release, target_for(target_name_of(target), file), opset=opset)
    saved = saving.save(program._model, file, format, may_mean_source=True)
    for warning in (*saved.warnings, *saved.cautions):
        warnings.warn(str(warning), stacklevel=2)


def check(
    program_or_path: Program | Path | object,
    *,
    paddle: str | Sequence[str] | None = None,
    target: str | None = None,
    opset: int | None = None,
) -> list[Finding]:
    """What is wrong with a program, a file, or the PIR files under a folder."""
    names = paddle if isinstance(paddle, list | tuple) else [paddle]
    releases = [release for name in names if (release := release_of(name, "paddle"))]
    runtime = TARGETS.get(target_name_of(target) or "")
    require_opset(opset, runtime)
    if isinstance(program_or_path, Program) or is_live(program_or_path):
        model = as_program(program_or_path)._model
        return [*map(model.in_whole_file, model.findings(releases, runtime, opset))]
    return [
        finding
        for path in discover(path_of(program_or_path))
        for finding in check_file(
            path, partial(read_text, path), options_for_checking(path, releases, runtime, opset)
        ).findings
    ]


def edit(
    model: Path,
    output: Path,
    *,
    shape: Mapping[str, Sequence[int]] | None = None,
    outputs: Values | None = None,
    add_outputs: Values | None = None,
    inputs: Mapping[str, str | int] | None = None,
    rename: Mapping[str, str] | None = None,
    prune: bool = False,
    simplify: bool = False,
    paddle: str | None = None,
    opset: int | None = None,
) -> Report:
    """What `pirls edit` does, with a mapping where an option has `NAME=`."""
    from pirls.models.contents import Format
    from pirls.models.edit.command import edit_file
    from pirls.models.edit.edits import Edits

    edits = Edits(
        shapes_of(shape),
        values_of("outputs", outputs),
        values_of("add_outputs", add_outputs),
        [(name, value_of("inputs", value)) for name, value in pairs_of("inputs", inputs)],
        [(old, name_of("rename", new)) for old, new in pairs_of("rename", rename)],
        prune,
        simplify,
    )
    if outputs is not None and not edits.outputs:
        raise Error("outputs is empty, but a model needs at least one")
    path, release = path_of(model), release_of(paddle, "paddle")
    report = edit_file(
        open_file(path, stdin=False).sole_model(), path_of(output), edits, Format(release, opset=opset)
    )
    for warning in report.warnings:
        warnings.warn(warning, stacklevel=2)
    return report
