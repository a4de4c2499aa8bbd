"""The functions of `import pirls`."""

import os
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Literal, get_args

from pirls.api.live import is_live, with_call_stacks
from pirls.api.views import Program
from pirls.base.findings import Error, Finding
from pirls.dialects.releases import RELEASES, Release, release_named
from pirls.documents.config.configuration import options_for_checking
from pirls.documents.conversion import Style, convert
from pirls.documents.decoding import refuse_impostor, refuse_text_impostor
from pirls.documents.document import Document, Form
from pirls.documents.files import read_text
from pirls.models.checking import check_file
from pirls.models.discovery import discover
from pirls.models.opening import Opened, open_file
from pirls.serial.impostors import HEAD_SIZE
from pirls.targets.known import TARGETS, require_opset, target_for

Path = str | os.PathLike[str]


def load(path: Path, *, from_paddle: str | None = None) -> Program:
    """Read the one program in a file of text or JSON, or in a model's folder.

    `from_paddle`, such as "3.1", is the release that printed a text.
    """
    printer = _release(from_paddle, "from_paddle")
    return _program(
        open_file(
            _path(path), lambda name: options_for_checking(name)._replace(from_paddle=printer), stdin=False
        )
    )


def loads(text: str | object, *, from_paddle: str | None = None) -> Program:
    """Read the one program in a string of text or JSON, or a live Paddle program with its call stacks."""
    if is_live(text):
        text, from_paddle = with_call_stacks(text), from_paddle or _running_release()
    if not isinstance(text, str):
        raise Error(f"expected a str, but got {type(text).__name__}")
    refuse_impostor(text[:HEAD_SIZE].encode(errors="replace"), "<string>")
    refuse_text_impostor(text, "<string>")
    options = options_for_checking(None)._replace(from_paddle=_release(from_paddle, "from_paddle"))
    text = text.removeprefix("\ufeff")
    return _program(Opened(Document(text, options), "<string>", text))


def _running_release() -> str | None:
    running = ".".join(str(getattr(sys.modules.get("paddle"), "__version__", "")).split(".")[:2])
    return running if release_named(running) else None


def as_program(given: Program | Path | object) -> Program:
    if isinstance(given, Program):
        return given
    return loads(str(given), from_paddle=_running_release()) if is_live(given) else load(_path(given))


def read_document(path: Path) -> tuple[Document, str]:
    """Of any number of programs. The configured target says where a model should run, not what it is."""
    document, name, *_ = open_file(_path(path), stdin=False)
    return document, name


def _program(opened: Opened) -> Program:
    return Program(opened.sole_model())


def dumps(
    program: Program,
    *,
    to: Literal["json", "text"] = "json",
    paddle: str | None = None,
    style: Literal["exact", "paddle", "brief"] = "exact",
) -> str:
    """Write a program as JSON or text, for the release `paddle`. What had to be assumed is a warning."""
    if not isinstance(program, Program):
        raise Error(f"expected a Program from load() or loads(), but got {type(program).__name__}")
    _require_choice("to", to, get_args(Form))
    _require_choice("style", style, get_args(Style))
    if (to, style) == ("json", "brief"):
        raise Error('style "brief" is for text; pass to="text"')
    target = _release(paddle, "paddle")
    document = program._model.document([target] if target else [])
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
    if not isinstance(program, Program):
        raise Error(f"expected a Program from load() or loads(), but got {type(program).__name__}")
    file, release = _path(path), _release(paddle, "paddle")
    from pirls.models import saving
    from pirls.models.contents import Format

    format = Format(release, target_for(_target_name(target), file), opset=opset)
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
    targets = [release for name in names if (release := _release(name, "paddle"))]
    runtime = TARGETS.get(_target_name(target) or "")
    require_opset(opset, runtime)
    if isinstance(program_or_path, Program) or is_live(program_or_path):
        model = as_program(program_or_path)._model
        return [*map(model.in_whole_file, model.findings(targets, runtime, opset))]
    return [
        finding
        for path in discover(_path(program_or_path))
        for finding in check_file(
            path, partial(read_text, path), options_for_checking(path, targets, runtime, opset)
        ).findings
    ]


def _path(path: object) -> str:
    if not isinstance(path, str | bytes | os.PathLike):
        raise Error(f"expected a path, but got {type(path).__name__}")
    name = os.fsdecode(path)
    if "\0" in name:
        raise Error(f"cannot read or write {name!r}: no path holds a null character")
    return name


def _release(name: object, parameter: str) -> Release | None:
    if name is None:
        return None
    release = release_named(name) if isinstance(name, str) else None
    if release is None:
        _require_choice(parameter, name, tuple(known.name for known in RELEASES))
    return release


def _target_name(name: str | None) -> str | None:
    if name is not None:
        _require_choice("target", name, tuple(TARGETS))
    return name


def _require_choice(parameter: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise Error(f"{parameter} must be one of {', '.join(map(repr, choices))}, but is {value!r}")
