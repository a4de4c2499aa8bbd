"""Takes values out of parsed TOML, and says what is wrong with those that do not fit."""

from collections.abc import Collection
from typing import Any

from pirls.base.suggestions import did_you_mean, nearest
from pirls.base.wording import shortened

_MOST_CHOICES_LISTED = 50


class Invalid(Exception):
    """A mistake in a configuration. Whoever read the file adds its name."""


def table(value: object, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Invalid(f"`{key}` must be a table, but is {_shown(value)}")
    return value


def string(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise Invalid(f"`{key}` must be a string in quotes, but is {_shown(value)}")
    return value


def strings(value: object, key: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise Invalid(f"`{key}` must be a list of strings, but is {_shown(value)}")
    return value


def choice(name: str, choices: Collection[str], noun: str, key: str = "") -> str:
    if name in choices:
        return name
    unknown = f"unknown {noun} `{shortened(name)}`" + (f" in `{key}`" if key else "")
    if close := nearest(name.lower(), choices):
        raise Invalid(f"{unknown}{did_you_mean(close)}")
    listed = 0 < len(choices) <= _MOST_CHOICES_LISTED
    raise Invalid(f"{unknown}; choose from {', '.join(choices)}" if listed else unknown)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, bool):
        return str(value).lower()
    return shortened(repr(value) if isinstance(value, str) else str(value))
