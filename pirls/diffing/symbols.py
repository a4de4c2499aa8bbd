"""Compares symbolic shapes, such as `(shape[S0, 3], data[NULL])`, whatever their symbols are called."""

import re
from collections.abc import Iterator, Mapping

from pirls.ir.operations import Operation

SYMBOLIC_ATTRIBUTE = "sym_shape_str"
_SYMBOL = re.compile(r"\b(?!NULL\b)[A-Za-z_]\w*\b(?![(\[])")


def changed_shapes(
    partners: Mapping[Operation, Operation], printed: Mapping[Operation, str]
) -> Iterator[tuple[Operation, str, str]]:
    """Each op of the first program whose shapes no renaming explains, with its shapes on both sides."""
    forwards: dict[str, str] = {}
    backwards: dict[str, str] = {}
    for new, old in partners.items():
        was, now = printed.get(old), printed.get(new)
        if not (was and now):
            was, now = _stored(old), _stored(new)
        if was and now and not _is_renamed(was, now, forwards, backwards):
            yield old, was, now


def _stored(op: Operation) -> str | None:
    attribute = op.attributes.get(SYMBOLIC_ATTRIBUTE)
    return attribute.value if attribute and attribute.kind == "str" else None


def _is_renamed(was: str, now: str, forwards: dict[str, str], backwards: dict[str, str]) -> bool:
    """The first op that has a symbol decides its new name."""
    if len({"".join(_SYMBOL.sub("?", text).split()) for text in (was, now)}) > 1:
        return False
    fits = True
    for old, new in zip(_SYMBOL.findall(was), _SYMBOL.findall(now), strict=False):
        if old not in forwards and new not in backwards:
            forwards[old], backwards[new] = new, old
        fits &= forwards.get(old) == new
    return fits
