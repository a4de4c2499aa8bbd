"""A legacy program, of ops that read and write named variables, and the signatures of those ops."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

VariableKind = Literal["tensor", "feed", "fetch", "scopes", "array"]
# Paddle's `VarType`, in which dtypes and kinds of variable share their numbers.
DTYPE_NUMBERS = {"bool": 0, "int16": 1, "int32": 2, "int64": 3, "float16": 4, "float32": 5, "float64": 6}
DTYPE_NUMBERS |= {"uint8": 20, "int8": 21, "bfloat16": 22, "complex64": 23, "complex128": 24}


@dataclass(eq=False)
class Variable:
    name: str
    dtype: str = "float32"
    dims: tuple[int, ...] = ()
    kind: VariableKind = "tensor"
    is_parameter: bool = False


@dataclass(eq=False)
class LegacyOp:
    type: str
    inputs: dict[str, list[Variable]]
    outputs: dict[str, list[Variable]]
    attributes: dict[str, tuple[str, Any]]  # to their kinds and values; a block is given by its index

    def reads(self) -> list[Variable]:
        return [variable for slot in self.inputs.values() for variable in slot]

    def writes(self) -> list[Variable]:
        return [variable for slot in self.outputs.values() for variable in slot]


@dataclass(eq=False)
class LegacyBlock:
    index: int
    parent: int = -1
    variables: list[Variable] = field(default_factory=list)
    ops: list[LegacyOp] = field(default_factory=list)


class LegacySignature(NamedTuple):
    """What the wheels say of an op. `tools/target_tables.py` generates the data."""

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
    """The legacy type for each op of PIR. Where there are two, it is the later version."""
    entries = _entries().items()
    return {"pd_op." + entry.split('"', 4)[3]: type for type, entry in entries}
