"""A legacy program: blocks of ops that read and write named variables."""

from dataclasses import dataclass, field
from typing import Any, Literal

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
