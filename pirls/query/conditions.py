"""Tests a pattern's conditions on an op and its result."""

import operator
from math import isclose
from typing import Any

from pirls.analysis.kernels import kernel_literal
from pirls.analysis.values import Values
from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import is_kernel, unplaced
from pirls.dialects.plain_values import plain_value
from pirls.dialects.registry import dtype_name
from pirls.graph.inlining import operand_ports
from pirls.ir.operations import Operation, Value, best_type
from pirls.ir.types import tensor_of
from pirls.query.patterns import Condition

OF_A_VALUE = ("dtype", "shape", "rank", "users")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_AS_PRINTED = 1e-6  # a float32 is not the number that people write for it


def objection(condition: Condition, op: Operation | None, value: Value | None, table: OpTable) -> str | None:
    """Why the condition does not hold, or None if it does."""
    key, comparison, wanted = condition
    found = _of_value(key, value) if key in OF_A_VALUE else _of_op(key, op, table)
    if found is None:
        return f"has no `{key}` that is known before it runs"
    if comparison in _ORDERS:
        holds = isinstance(found, int | float) and _ORDERS[comparison](
            wanted if _equal(found, wanted) else found, wanted
        )
    else:
        is_equal = _equal(found, wanted) or (key == "dtype" and str(_tensor(value).dtype) == wanted)
        holds = is_equal == (comparison == "=")
    return (
        None
        if holds
        else f"has {key}={_spelled(found)}, but the pattern wants {key}{comparison}{_spelled(wanted)}"
    )


def _tensor(value: Value | None) -> Any:
    return tensor_of(unplaced(best_type(value))) if value else None


def _of_value(key: str, value: Value | None) -> Any:
    if key == "users":
        return len(set(value.uses)) if value else 0
    if not (tensor := _tensor(value)):
        return None
    dims = tuple(max(dim, -1) for dim in tensor.dims)
    return {"dtype": dtype_name(tensor.dtype), "shape": dims, "rank": len(dims)}[key]


def _of_op(key: str, op: Operation | None, table: OpTable) -> Any:
    """What Paddle's Python takes as an attribute may be a constant operand."""
    if op is None:
        return None
    if key in op.attributes:
        return plain_value(op.attributes[key])
    operands = zip(operand_ports(op, table), op.operands, strict=True)
    literal_of = kernel_literal if is_kernel(op) else Values().literal_of
    return next((literal_of(value) for port, value in operands if port and port.name == key), None)


def _equal(found: Any, wanted: Any) -> bool:
    if wanted is ...:
        return True
    if isinstance(found, tuple) and isinstance(wanted, tuple):
        return len(found) == len(wanted) and all(map(_equal, found, wanted))
    if isinstance(found, float) and isinstance(wanted, int | float):
        return abs(wanted) < 1e308 and isclose(found, wanted, rel_tol=_AS_PRINTED)
    return bool(found == wanted)


def _spelled(thing: Any) -> str:
    if isinstance(thing, tuple):
        return f"[{','.join(map(_spelled, thing))}]"
    if isinstance(thing, float):
        return f"{thing:.7g}"
    return "_" if thing is ... else str(thing).lower() if isinstance(thing, bool) else str(thing)
