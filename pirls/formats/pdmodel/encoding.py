"""A legacy program as the bytes of a `ProgramDesc`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pirls.formats.pdmodel.model import DTYPE_NUMBERS, LegacyBlock, LegacyOp, Variable
from pirls.formats.schemas import message_classes

_PADDLE_2_6_2 = 2006002
_KIND_NUMBERS = {"tensor": 7, "feed": 9, "fetch": 10, "scopes": 11, "array": 13}
# Strings are bytes here, since a name need not be UTF-8. An attribute's fields are named by their kinds.
ProgramDesc = message_classes(
    "pdmodel",
    {
        "Program": "blocks:Block[]=1 version:Version=4",
        "Version": "version:int64=1",
        "Block": "index:int32=1 parent:int32=2 variables:Variable[]=3 ops:Op[]=4",
        "Variable": "name:bytes=1 type:Type=2 is_persistable:bool=3 is_parameter:bool=5",
        "Type": "kind:int32=1 tensor:Dense=3 array:Dense=4",
        "Dense": "tensor:Tensor=1 lod_level:int32=2",
        "Tensor": "dtype:int32=1 dims:int64[]=2",
        "Op": "inputs:Slot[]=1 outputs:Slot[]=2 type:bytes=3 attributes:Attribute[]=4",
        "Slot": "name:bytes=1 variables:bytes[]=2",
        "Attribute": "name:bytes=1 kind:int32=2 int:int64=3 float:float=4 string:bytes=5 ints:int64[]=6 "
        "floats:float[]=7 strings:bytes[]=8 boolean:bool=10 booleans:bool[]=11 block:int32=12 long:int64=13 "
        "longs:int64[]=15 float64s:double[]=16 var:bytes=17 vars:bytes[]=18 float64:double=19 "
        "scalars:Scalar[]=21",
        "Scalar": "kind:int32=1 boolean:bool=2 long:int64=3 float64:double=4",
    },
)["Program"]


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _scalar(number: float) -> dict[str, float]:
    if isinstance(number, float):
        return {"kind": 3, "float64": number}
    return {"kind": 1, "boolean": number} if isinstance(number, bool) else {"kind": 2, "long": number}


# Each kind's `AttrType`, and what its field takes for one element.
_ATTRIBUTE_KINDS: dict[str, tuple[int, Callable[[Any], object]]] = {
    "int": (0, int),
    "float": (1, float),
    "string": (2, _bytes),
    "ints": (3, int),
    "floats": (4, float),
    "strings": (5, _bytes),
    "boolean": (6, bool),
    "booleans": (7, bool),
    "block": (8, int),
    "long": (9, int),
    "longs": (11, int),
    "float64s": (12, float),
    "var": (13, _bytes),
    "vars": (14, _bytes),
    "float64": (15, float),
    "scalars": (17, _scalar),
}


def _attribute(name: str, kind: str, value: Any) -> dict[str, Any]:
    number, element = _ATTRIBUTE_KINDS[kind]
    held = [*map(element, value)] if kind.endswith("s") else element(value)
    return {"name": _bytes(name), "kind": number, kind: held}


def _slots(slots: Mapping[str, Sequence[Variable]]) -> list[dict[str, Any]]:
    return [
        {"name": _bytes(slot), "variables": [_bytes(each.name) for each in slots[slot]]}
        for slot in sorted(slots)
    ]


def _op(op: LegacyOp) -> dict[str, Any]:
    return {
        "inputs": _slots(op.inputs),
        "outputs": _slots(op.outputs),
        "type": _bytes(op.type),
        "attributes": [_attribute(name, *op.attributes[name]) for name in sorted(op.attributes)],
    }


def _variable(variable: Variable) -> dict[str, Any]:
    type: dict[str, Any] = {"kind": _KIND_NUMBERS[variable.kind]}
    if variable.kind in ("tensor", "array"):
        tensor = {"dtype": DTYPE_NUMBERS[variable.dtype], "dims": variable.dims}
        type[variable.kind] = {"tensor": tensor, "lod_level": 0}
    return {
        "name": _bytes(variable.name),
        "type": type,
        "is_persistable": variable.is_parameter or variable.kind in ("feed", "fetch"),
        "is_parameter": variable.is_parameter,
    }


def encode(blocks: Sequence[LegacyBlock]) -> bytes:
    program = ProgramDesc(version={"version": _PADDLE_2_6_2})
    for block in blocks:
        variables, ops = map(_variable, block.variables), map(_op, block.ops)
        program.blocks.add(index=block.index, parent=block.parent, variables=variables, ops=ops)
    return bytes(program.SerializeToString())
