"""Which known name a wrong one was meant to be."""

from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

_CLEAR_LEAD = 0.05
_CLOSE = 0.85


class Suggestion(NamedTuple):
    """The known names that a wrong one may stand for."""

    names: tuple[str, ...] = ()  # the likeliest first
    close: bool = False  # enough to correct the name unasked, if only one of these fits

    def advice(self, prefix: str = "", quote: str = "`") -> str:
        listed = " or ".join(f"{quote}{prefix}{name}{quote}" for name in self.names)
        return f"; did you mean {listed}?" if listed else ""


def did_you_mean(name: str | None) -> str:
    """The end of a message that suggests a name. It is empty if there is none."""
    return Suggestion((name,) if name else ()).advice()


def alike(written: str, known: Iterable[str], most: int, cutoff: float) -> list[str]:
    """The known names that are spelled most like this one, the likeliest first."""
    return get_close_matches(written, list(known), most, cutoff)


def nearest(written: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(alike(written, known, 1, cutoff)), None)


def is_slip(written: str, meant: str) -> bool:
    """Whether they differ, case aside, by at most one character or one swap of neighbours."""
    a, b = sorted((written.lower(), meant.lower()), key=len)
    at = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), len(a))
    a, b = a[at:], b[at:]
    return a == b[1:] or (len(a) == len(b) and (a[1:] == b[1:] or a == b[1::-1] + b[2:]))


def suggest(written: str, known: Iterable[str], cutoff: float = 0.7, most: int = 3) -> Suggestion:
    known = list(dict.fromkeys(known))
    same = [name for name in known if name.lower() == written.lower()]
    if slips := same or [name for name in known if len(name) > 2 and is_slip(written, name)]:
        # `relu` and `relu_` are one slip from `relux`, but nobody types `x` for `_`.
        slips = [
            name
            for name in slips
            if not name.endswith("_") or name[:-1] not in slips or written.endswith("_")
        ]
        return Suggestion(tuple(slips[:most]), close=True)
    close = get_close_matches(written, known, most, cutoff)
    scores = [SequenceMatcher(None, name, written).ratio() for name in close]
    best = tuple(name for name, score in zip(close, scores, strict=True) if score > scores[0] - _CLEAR_LEAD)
    return Suggestion(best, close=bool(best) and scores[0] >= _CLOSE)
