"""An op as a target's declarations see it."""

from functools import cached_property
from typing import Any

from pirls.analysis.values import Values
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import dtype_name
from pirls.dialects.releases import Release
from pirls.dialects.signatures import Signature
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor, TensorArray, Vector

# Ops whose first operand, if any, is not the data that they compute on.
_JUDGED_BY_RESULT = frozenset(
    f"pd_op.{name}" for name in ("arange", "embedding", "full_like", "full_with_tensor", "linspace", "where")
)


class Form:
    """Its dtype and dims are those of its data: its first operand, or else its result."""

    def __init__(self, op: Operation, values: Values, table: OpTable) -> None:
        self.op, self.name, self._values, self._table = op, op.name.removeprefix("pd_op."), values, table
        self.signature = table.signature(op.name) or Signature(op.name)

    @property
    def release(self) -> Release:
        return self._table.release

    def of(self, op: Operation) -> "Form":
        return Form(op, self._values, self._table)

    def __getitem__(self, name: str) -> Any:
        """An attribute's value, or an operand's contents. None if the op has neither."""
        if name in self.op.attributes:
            return self.op.plain(name)
        return self.contents(self._ports[name]) if self.operand(name) else None

    @cached_property
    def _ports(self) -> dict[str, int]:
        return {port.name: index for index, port in enumerate(self.signature.operands)}

    def operand(self, name: str) -> Value | None:
        return self.op.operands[self._ports[name]] if name in self._ports else None

    def contents(self, operand: int) -> tuple[Any, ...]:
        """Flat, with None for what is computed."""
        found = self._values.contents_of(self.op.operands[operand])
        return (None,) if found is None else tuple(found)

    @cached_property
    def _data(self) -> DenseTensor | TensorArray | None:
        op = self.op
        value = next(
            iter(op.results if op.name in _JUDGED_BY_RESULT or not op.operands else op.operands), None
        )
        type = value and value.type
        type = next(iter(type.elements), None) if isinstance(type, Vector) else type
        return type if isinstance(type, DenseTensor | TensorArray) else None

    @property
    def dtype(self) -> str:
        """Empty for what is no tensor. A `sum` adds in the dtype of its result."""
        if self.name == "sum":
            return dtype_of(self.op.results[0])
        return dtype_name(self._data.dtype) if self._data else ""

    @property
    def dims(self) -> tuple[int, ...]:
        return self._data.dims if self._data else ()

    @property
    def rank(self) -> int:
        return len(self.dims)

    @property
    def result_dims(self) -> tuple[int, ...]:
        return dims_of(self.op.results[0])

    def axes(self) -> list[int]:
        """The axes that a reduction takes away, ascending. They must be known."""
        given = () if self["reduce_all"] or not self.rank else self["axis"]
        return sorted({axis % self.rank for axis in given} or range(self.rank))

    def normalises_several_axes(self) -> bool:
        """For a `layer_norm`."""
        return self["begin_norm_axis"] not in (-1, len(self.dims) - 1)

    def counts_uneven_padding(self) -> bool:
        """For a pool. Paddle takes the padding before an axis for that after it."""
        amounts = self["paddings"]
        is_uneven = len(amounts) == 2 * (len(self.dims) - 2) and amounts[::2] != amounts[1::2]
        counts = self["pooling_type"] == "avg" and not (self["exclusive"] or self["adaptive"])
        return counts and (is_uneven or self["padding_algorithm"] == "SAME")

    def takes_nothing(self) -> bool:
        """For a `slice`, whatever the dims."""
        bounds = zip(self.contents(1), self.contents(2), strict=False)
        return any(None not in (start, end) and 0 <= end <= start for start, end in bounds)

    def may_take_the_last(self) -> bool:
        """For a `slice`. Paddle reads the range from -1 to 0 as that element."""
        is_element = len(self["axes"]) == 1 and bool(self["decrease_axis"])
        return is_element and self.contents(1)[0] in (None, -1) and self.contents(2)[0] in (None, 0)
