"""Changes that keep most of an input readable, so that it gets past the reader to the rules and writers."""

import copy
import json
import re
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

Mutation = Callable[[bytes, Random], bytes]  # may raise ValueError for an input that it cannot take apart

_NUMBERS = [0, 1, -1, -2, 3, 10**9, 2**31, 2**63 - 1, -(2**63), 2**64, 10**400, 0.5, 1e39, 1e308]
_VALUES: list[object] = [
    *_NUMBERS,
    None,
    True,
    "",
    "NULL",
    "\ud800",
    "\x1b\n`",
    [],
    {},
    [[]],
    [None],
    float("nan"),
]
_SPELT_NUMBERS = [*map(str, _NUMBERS), "nan", "inf", "-inf", "1e999", "9" * 4400, "²", "٣", ""]
# A piece is replaced by another of its kind.
_NUMBER = re.compile(r"(?<![%\d])-?\d+(?:\.\d+)?")
_PIECES = [
    re.compile(pattern)
    for pattern in (
        r"%\w+|<<NULL VALUE>>",
        r'"[^"\n]*"',
        r"\w+<[^<>\n]*>|<<NULL TYPE>>",
        r"(?<=:)(?:\[[^\]\n]*\]|[^,{}\n]+)",
        r"\w+:(?:\[[^\]\n]*\]|[^,{}\n]+),?",
        r"\([^()\n]*\)",
        r"\w+",
        r".*\n",
    )
]


def mutated_text(data: bytes, chance: Random) -> bytes:
    text = data.decode()
    pattern = _NUMBER if chance.random() < 0.3 else chance.choice(_PIECES)
    if not (pieces := list(pattern.finditer(text))):
        return data
    old, other = chance.choices(pieces, k=2)
    choices = _SPELT_NUMBERS if pattern is _NUMBER else [other[0], other[0], other[0], "", old[0] + other[0]]
    new = chance.choice(choices)
    if len(old[0]) > 2 and chance.random() < 0.3:  # a type is written at its definition and at each use
        return text.replace(old[0], new).encode()
    return (text[: old.start()] + new + text[old.end() :]).encode()


def _slots(node: Any) -> Iterator[tuple[Any, Any]]:
    """Each container below a node, with each of its keys."""
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from _slots(node[key])


def mutated_json(data: bytes, chance: Random) -> bytes:
    model = json.loads(data)
    if not (slots := list(_slots(model))):
        return data
    parent, key = chance.choice(slots)
    namesakes = [slot for slot in slots if slot[1] == key]
    donor, donor_key = chance.choice(chance.choice([slots, namesakes, namesakes]))
    match chance.randrange(6):
        case 0:
            del parent[key]
        case 1:
            parent[key] = chance.choice(_VALUES)
        case 2 if numbers := [(node, at) for node, at in slots if type(node[at]) in (int, float)]:
            parent, key = chance.choice(numbers)
            parent[key] = chance.choice(_NUMBERS)
        case 3 if isinstance(parent, list):
            parent.insert(key, copy.deepcopy(chance.choice(parent)))
        case _:
            parent[key] = copy.deepcopy(donor[donor_key])
    # Paddle's own layout takes a faster path through the reader.
    return json.dumps(model, separators=(",", ":") if chance.random() < 0.8 else None).encode()
