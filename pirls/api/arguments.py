"""Checks what callers pass to the API's functions, and turns it into what the lower layers take."""

import operator
import os
from collections.abc import Mapping
from typing import Any

from pirls.base.findings import Error
from pirls.base.wording import shortened
from pirls.dialects.plain_values import is_list
from pirls.dialects.releases import RELEASES, Release, release_named
from pirls.targets.known import TARGETS

Path = str | os.PathLike[str]


def path_of(path: object) -> str:
    if not isinstance(path, str | bytes | os.PathLike):
        raise Error(f"expected a path, but got {type(path).__name__}")
    name = os.fsdecode(path)
    if "\0" in name:
        raise Error(f"cannot read or write {name!r}: no path holds a null character")
    return name


def release_of(name: object, parameter: str) -> Release | None:
    if name is None:
        return None
    release = release_named(name) if isinstance(name, str) else None
    if release is None:
        require_choice(parameter, name, tuple(known.name for known in RELEASES))
    return release


def target_name_of(name: str | None) -> str | None:
    if name is not None:
        require_choice("target", name, tuple(TARGETS))
    return name


def require_choice(parameter: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise Error(f"{parameter} must be one of {', '.join(map(repr, choices))}, but is {value!r}")


def shapes_of(given: object) -> list[tuple[str, list[int]]]:
    return [(name, _dims(name, dims)) for name, dims in pairs_of("shape", given)]


def _unfit(parameter: str, expected: str, given: object) -> Error:
    return Error(f"{parameter} needs {expected}, but got {shortened(repr(given))}")


def pairs_of(parameter: str, given: object) -> list[tuple[str, Any]]:
    if given is not None and not isinstance(given, Mapping):
        raise _unfit(parameter, "a mapping from names", given)
    return [(name_of(parameter, name), value) for name, value in (given or {}).items()]


def name_of(parameter: str, given: object) -> str:
    if not isinstance(given, str) or not given:
        raise _unfit(parameter, "a name", given)
    return given


def values_of(parameter: str, given: Any) -> list[tuple[str | None, str]]:
    if given is None or isinstance(given, Mapping):
        return [(name, value_of(parameter, value)) for name, value in pairs_of(parameter, given)]
    return [(None, value_of(parameter, value)) for value in (given if is_list(given) else [given])]


def value_of(parameter: str, given: object) -> str:
    if isinstance(given, bool) or not (isinstance(given, str) or hasattr(given, "__index__")):
        raise _unfit(parameter, 'a name, a value such as "%12", or an id', given)
    return str(given)


def _dims(name: str, given: Any) -> list[int]:
    dims: list[Any] = [*given] if is_list(given) else [None]
    if not all(hasattr(dim, "__index__") and -1 <= dim < 2**63 for dim in dims):
        raise _unfit(f"the shape of {name!r}", "a list of whole numbers, with -1 for a dynamic dim", given)
    return [*map(operator.index, dims)]
