"""What the wheels say of legacy ops. `tools/target_tables.py` generates the data."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class LegacySignature(NamedTuple):
    pir: str  # the op's name there
    inputs: Mapping[str, str]  # to their flags: duplicable, dispensable
    outputs: Mapping[str, str]
    attributes: Mapping[str, tuple[str, Any]]  # to their kinds and defaults
    names: Mapping[str, str]  # from those of PIR's operands, attributes and results
    slots: Mapping[str, list[str]]  # the inputs that may stand in for a constant operand of PIR


@cache
def _entries() -> dict[str, str]:
    lines = Path(__file__).with_name("legacy_ops.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


@cache
def legacy_signature(type: str) -> LegacySignature:
    return LegacySignature(**json.loads(_entries()[type]))


@cache
def legacy_types() -> dict[str, str]:
    """By the op's name in PIR. Of two, the later version."""
    entries = _entries().items()
    return {"pd_op." + entry.split('"', 4)[3]: type for type, entry in entries}
