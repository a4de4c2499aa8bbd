"""An op in a wider dtype, with its data cast on the way in and out."""

from collections.abc import Sequence
from functools import cache, partial

from pirls.dialects.registry import ELEMENT_TYPES
from pirls.formats.form import Form
from pirls.formats.tensors import dtype_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor, Type, Vector
from pirls.targets.rewrites.arranging import parts_of
from pirls.targets.rewriting import Rewrite, Rewriter

# Ops that only move their data, so any dtype that holds it will do.
_NAMES = "concat expand flatten flip gather gather_nd index_select reshape roll scatter slice split squeeze"
_NAMES += " set_value_with_tensor split_with_num stack strided_slice take_along_axis tile transpose"
_NAMES += " unbind unsqueeze unstack"
MOVING = {*_NAMES.split()}
_WIDER = {"bool": "float32", "uint8": "float32", "int32": "int64"}
_NOT_DATA = ("index", "indices", "out_size", "size_tensor", "scale_tensor")


def carrier(form: Form, dtypes: Sequence[str]) -> Rewrite | None:
    """A rewrite to one of these dtypes, for an op that only moves its data."""
    wider = _WIDER.get(form.dtype)
    return in_dtype(form.dtype, wider) if form.name in MOVING and wider in dtypes else None


@cache
def in_dtype(own: str, wider: str) -> Rewrite:
    return partial(_in_dtype, own, wider)


def _in_dtype(own: str, wider: str, new: Rewriter, op: Operation) -> Sequence[Value]:
    def cast(value: Value, old: str, dtype: str) -> Value:
        if isinstance(value.type, Vector):
            listed = parts_of(value) or new("builtin.split", value).op.results
            return new("builtin.combine", *(cast(part, old, dtype) for part in listed))
        is_data = isinstance(value.type, DenseTensor) and dtype_of(value) == old
        return new.cast(value, dtype) if is_data else value

    def widened(type: Type) -> Type:
        if isinstance(type, Vector):
            return Vector(tuple(map(widened, type.elements)))
        if isinstance(type, DenseTensor) and type.dtype is ELEMENT_TYPES[own]:
            return type._replace(dtype=ELEMENT_TYPES[wider])
        return type

    signature = new.form.signature
    operands = [
        cast(value, own, wider) if value and not port.constant and port.name not in _NOT_DATA else value
        for port, value in zip(signature.operands, op.operands, strict=True)
    ]
    attributes: dict[str, object] = {spec.name: op.attributes[spec.name] for spec in signature.attributes}
    if op.plain("dtype") == own:
        attributes["dtype"] = wider
    types = [widened(result.type) for result in op.results if result.type]
    results = new.editor.insert(op.name, operands, attributes, types=types, before=op).results
    pairs = zip(op.results, results, strict=True)
    return [
        cast(result, wider, own) if old.uses and old.type is not result.type else result
        for old, result in pairs
    ]
