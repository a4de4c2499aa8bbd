"""Calls an op's shape function, and turns what it gives into types."""

import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from pirls.analysis.constants import Constant
from pirls.analysis.facts import Facts
from pirls.analysis.shapes import functions
from pirls.analysis.shapes.dtypes import cast_dtype, check_dtypes
from pirls.analysis.shapes.tensors import (
    FUNCTIONS,
    TAKING_ALL,
    UNKNOWN,
    Conflict,
    Ints,
    Output,
    Result,
    ShapeFunction,
    Tensor,
    product,
)
from pirls.dialects.registry import DTYPE_NAMES, ELEMENT_TYPES
from pirls.dialects.signatures import Port, Signature
from pirls.ir.types import NULL_TYPE, DenseTensor, Dims, SelectedRows, SparseCooTensor, Type, Vector

_TENSORS = (DenseTensor, SelectedRows, SparseCooTensor)
_LONGEST_INT_ARRAY = 64
# What a function raises on arguments that no Paddle writes, such as `strides:[]`.
# A bug raises the same, so tests on sound programs can let these through.
ODD_ARGUMENTS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
# The catalog names a shape function for these, but a pass, autograd or hand-written code types them.
_TYPED_ELSEWHERE = frozenset(
    (
        "pd_op.abs_double_grad",
        "pd_op.einsum_grad",
        "pd_op.onednn_to_paddle_layout",
        "pd_op.shape_broadcast",
        "pd_op.sparse_coo_tensor_grad_sp",
    )
)


class _Unsure(Exception):
    pass


@cache
def all_functions() -> dict[str, ShapeFunction]:
    for module in pkgutil.iter_modules(functions.__path__):
        import_module(f"{functions.__name__}.{module.name}")
    return FUNCTIONS


def function_of(signature: Signature) -> ShapeFunction | None:
    if not signature.described or signature.name in _TYPED_ELSEWHERE:
        return None
    known = all_functions()
    return known.get(signature.name) or known.get(signature.shape_function)


def infer(facts: Facts, signature: Signature) -> tuple[Type | None, ...]:
    """The type of each result, or None. What is unknown in it is as declared. Raises `Conflict`."""
    dtypes = _operand_dtypes(facts, signature)
    check_dtypes(signature.name, dtypes)
    _check_constants(facts, signature)
    try:
        outputs = outputs_of(facts, signature)
    except ODD_ARGUMENTS:
        outputs = ()
    if (dtype := cast_dtype(signature.name, dtypes)) and outputs and isinstance(outputs[0], Result):
        outputs = (Result(dtype, outputs[0].dims),)
    if signature.name.startswith("onednn_op."):  # the bfloat16 and int8 passes overwrite their dtypes
        outputs = tuple(map(_without_dtype, outputs))
    padded = (*outputs, *[None] * len(facts.results))
    return tuple(map(_type, facts.results, padded))


def _check_constants(facts: Facts, signature: Signature) -> None:
    """Checks the operands that stand for a Scalar or an IntArray."""
    for port, type in zip(signature.operands, facts.operands, strict=False):
        if not port.constant or not isinstance(type, DenseTensor):
            continue
        if port.constant == "scalar" and product(type.dims) not in (1, UNKNOWN):
            raise Conflict(f"`{port.name}` must hold one number, not {product(type.dims)}")
        dtype = DTYPE_NAMES.get(type.dtype)
        if port.constant == "intarray" and dtype not in ("int32", "int64", None):
            raise Conflict(f"`{port.name}` must be int32 or int64, not {dtype}")


def _operand_dtypes(facts: Facts, signature: Signature) -> dict[str, str]:
    """The dtypes by port, or none if an operand is empty: a kernel may then return before it reads any."""
    dtypes = {}
    for port, type in zip(signature.operands, facts.operands, strict=False):
        if isinstance(type, DenseTensor) and type.dtype in DTYPE_NAMES:
            if 0 in type.dims and not port.constant:
                return {}
            dtypes[port.name] = DTYPE_NAMES[type.dtype]
    return dtypes


def outputs_of(facts: Facts, signature: Signature) -> tuple[Output, ...]:
    """Just what the shape function gives. The op must fit its signature."""
    function = function_of(signature)
    if function is None:
        return ()
    attributes = facts.attributes
    operands = {port.name: (index, port) for index, port in enumerate(signature.operands)}
    arguments = []
    try:
        for name in _argument_names(signature, function):
            if name in operands:
                index, port = operands[name]
                arguments.append(_operand(port, facts.operands[index], facts.constants[index]))
            else:
                arguments.append(False if name == "False" else attributes[name].plain())
    except _Unsure:
        return ()
    outputs = function(*arguments)
    return outputs if type(outputs) is tuple else (outputs,)  # type: ignore[return-value]


def _argument_names(signature: Signature, function: ShapeFunction) -> Sequence[str]:
    if signature.shape_arguments and function not in TAKING_ALL:
        return signature.shape_arguments
    return [port.name for port in signature.operands] + [spec.name for spec in signature.attributes]


def _without_dtype(output: Output) -> Output:
    if isinstance(output, list):
        return [Result(None, each.dims if each else None) for each in output]
    return Result(None, output.dims) if output else None


def _operand(port: Port, type: Type | None, constant: Constant | None) -> object:
    if port.constant == "scalar":
        if isinstance(type, DenseTensor) and DTYPE_NAMES.get(type.dtype) in ("float16", "bfloat16"):
            return None  # it is rounded, and Paddle reads it only when it runs
        return constant[0] if isinstance(constant, tuple) and len(constant) == 1 else _number(constant)
    if port.constant == "intarray":
        return _ints(type, constant)
    if type is NULL_TYPE:
        return None
    if isinstance(type, Vector):
        each = constant if isinstance(constant, tuple) else (None,) * len(type.elements)
        return list(map(_tensor, type.elements, each))
    return _tensor(type, constant)


def _number(constant: Constant | None) -> object:
    return None if isinstance(constant, tuple) else constant


def _ints(type: Type | None, constant: Constant | None) -> Ints:
    if constant is not None:
        numbers = constant if isinstance(constant, tuple) else (constant,)
        return tuple(number if isinstance(number, int) else None for number in numbers)
    if isinstance(type, Vector):
        return (None,) * len(type.elements)
    if isinstance(type, DenseTensor) and len(type.dims) <= 1:
        length = type.dims[0] if type.dims else 1
        return (None,) * length if 0 <= length <= _LONGEST_INT_ARRAY else None
    return None


def _tensor(type: Type | None, constant: Constant | None) -> Tensor:
    if not isinstance(type, _TENSORS) or type.dtype not in DTYPE_NAMES:
        raise _Unsure
    return Tensor(DTYPE_NAMES[type.dtype], _normal(type.dims), constant)


def _normal(dims: Sequence[int]) -> Dims:
    """Any negative dim is an unknown one."""
    return tuple(dims if min(dims, default=0) >= UNKNOWN else [max(dim, UNKNOWN) for dim in dims])


def _type(declared: Type | None, output: Output) -> Type | None:
    if isinstance(output, list) and isinstance(declared, Vector):
        if any(not isinstance(element, _TENSORS) for element in declared.elements) or not declared.elements:
            return None
        before = [*declared.elements, *[declared.elements[-1]] * len(output)]
        return Vector(tuple(_type(old, new) or old for old, new in zip(before, output, strict=False)))
    if not isinstance(output, Tensor | Result) or not isinstance(declared, _TENSORS):
        return None
    dims = declared.dims if output.dims is None else _normal(output.dims)
    dtype = ELEMENT_TYPES.get(output.dtype or "", declared.dtype)
    return (
        declared
        if (dtype, dims) == (declared.dtype, declared.dims)
        else declared._replace(dtype=dtype, dims=dims)
    )
