"""`edit`, for `import pirls`."""

import operator
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from pirls.api.functions import Path, _path, _release
from pirls.base.findings import Error
from pirls.base.wording import shortened
from pirls.dialects.plain_values import is_list
from pirls.models.edit.command import edit_file
from pirls.models.edit.edits import Edits
from pirls.models.edit.report import Report
from pirls.models.opening import open_file

Values = str | int | Sequence[str | int] | Mapping[str, str | int]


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
    edits = Edits(
        shapes_of(shape),
        _values("outputs", outputs),
        _values("add_outputs", add_outputs),
        [(name, _value("inputs", value)) for name, value in _pairs("inputs", inputs)],
        [(old, _name("rename", new)) for old, new in _pairs("rename", rename)],
        prune,
        simplify,
    )
    if outputs is not None and not edits.outputs:
        raise Error("outputs is empty, but a model needs at least one")
    path, target = _path(model), _release(paddle, "paddle")
    report = edit_file(open_file(path, stdin=False).sole_model(), _path(output), edits, target, opset)
    for warning in report.warnings:
        warnings.warn(warning, stacklevel=2)
    return report


def shapes_of(given: object) -> list[tuple[str, list[int]]]:
    return [(name, _dims(name, dims)) for name, dims in _pairs("shape", given)]


def _unfit(parameter: str, expected: str, given: object) -> Error:
    return Error(f"{parameter} needs {expected}, but got {shortened(repr(given))}")


def _pairs(parameter: str, given: object) -> list[tuple[str, Any]]:
    if given is not None and not isinstance(given, Mapping):
        raise _unfit(parameter, "a mapping from names", given)
    return [(_name(parameter, name), value) for name, value in (given or {}).items()]


def _name(parameter: str, given: object) -> str:
    if not isinstance(given, str) or not given:
        raise _unfit(parameter, "a name", given)
    return given


def _values(parameter: str, given: Any) -> list[tuple[str | None, str]]:
    if given is None or isinstance(given, Mapping):
        return [(name, _value(parameter, value)) for name, value in _pairs(parameter, given)]
    return [(None, _value(parameter, value)) for value in (given if is_list(given) else [given])]


def _value(parameter: str, given: object) -> str:
    if isinstance(given, bool) or not (isinstance(given, str) or hasattr(given, "__index__")):
        raise _unfit(parameter, 'a name, a value such as "%12", or an id', given)
    return str(given)


def _dims(name: str, given: Any) -> list[int]:
    dims: list[Any] = [*given] if is_list(given) else [None]
    if not all(hasattr(dim, "__index__") and -1 <= dim < 2**63 for dim in dims):
        raise _unfit(f"the shape of {name!r}", "a list of whole numbers, with -1 for a dynamic dim", given)
    return [*map(operator.index, dims)]
