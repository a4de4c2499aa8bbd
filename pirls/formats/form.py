"""An op as targets and lowerings read it: by the names of its parts, and as Paddle understands them."""

from functools import cached_property
from math import sqrt
from typing import Any

from pirls.analysis.values import Values
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import dtype_name
from pirls.dialects.releases import Release
from pirls.dialects.signatures import Signature
from pirls.formats.tensors import dims_of, dtype_of
from pirls.formats.written import Unfaithful
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor, TensorArray, Vector

# Ops whose first operand, if any, is not the data that they compute on.
_JUDGED_BY_RESULT = frozenset(
    f"pd_op.{name}" for name in ("arange", "embedding", "full_like", "full_with_tensor", "linspace", "where")
)


class Form:
    """The dtype and dims of a form are those of the op's data: its first operand, or else its result."""

    def __init__(self, op: Operation, values: Values, table: OpTable) -> None:
        self.op, self.name, self._values, self._table = op, op.name.removeprefix("pd_op."), values, table
        self.signature = table.signature(op.name) or Signature(op.name)

    @property
    def release(self) -> Release:
        return self._table.release

    def of(self, op: Operation) -> "Form":
        return Form(op, self._values, self._table)

    def __getitem__(self, name: str) -> Any:
        """An attribute's value, or an operand's elements with None for each that is computed.

        None if the op has neither.
        """
        if name in self.op.attributes:
            return self.op.plain(name)
        if not (operand := self.operand(name)):
            return None
        found = self._values.contents_of(operand)
        return (None,) if found is None else tuple(found)

    def elements(self, name: str) -> tuple[Any, ...]:
        """The same as a tuple, which is empty for a part that is left out."""
        given = self[name]
        return given if isinstance(given, tuple) else () if given is None else (given,)

    def is_known(self, name: str) -> bool:
        return None not in self.elements(name)

    def numbers(self, name: str) -> tuple[Any, ...]:
        """The elements of a part that must not be computed."""
        if not self.is_known(name):
            raise Unfaithful(f"has a computed `{name}`", name)
        return self.elements(name)

    def integers(self, name: str) -> list[int]:
        return [*map(int, self.numbers(name))]

    @cached_property
    def _operands(self) -> dict[str, Value | None]:
        return dict(zip((port.name for port in self.signature.operands), self.op.operands, strict=False))

    def operand(self, name: str) -> Value | None:
        return self._operands.get(name)

    @cached_property
    def _data(self) -> DenseTensor | TensorArray | None:
        op = self.op
        values = op.results if op.name in _JUDGED_BY_RESULT or not op.operands else op.operands
        type = values[0].type if values and values[0] else None
        type = next(iter(type.elements), None) if isinstance(type, Vector) else type
        return type if isinstance(type, DenseTensor | TensorArray) else None

    @property
    def dtype(self) -> str:
        """The dtype is empty for what is no tensor. A `sum` adds in that of its result."""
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
    def second_dims(self) -> tuple[int, ...]:
        """The dims of the second operand, such as a filter or the indices."""
        return dims_of(self.op.operands[1])

    @property
    def result_dims(self) -> tuple[int, ...]:
        return dims_of(self.op.results[0])

    def axes(self, name: str = "axis") -> list[int]:
        """The axes that a part lists, counted from the front."""
        return [axis % max(self.rank, 1) for axis in self.integers(name)]

    def axis(self, name: str = "axis") -> int:
        return self.axes(name)[0]

    def reduced_axes(self) -> list[int]:
        """The axes that a reduction or a `squeeze` names, ascending. To name none is to name all."""
        given = () if self["reduce_all"] or not self.rank else self.axes()
        return sorted({*given} or range(self.rank))

    def inserted_axes(self) -> list[int]:
        """Where the axes of an `unsqueeze` end up, ascending. Paddle inserts one after another."""
        are_new = [False] * self.rank
        for axis in self.integers("axis"):
            are_new.insert(axis % (len(are_new) + 1), True)
        return [axis for axis, is_new in enumerate(are_new) if is_new]

    def paddings(self) -> list[int]:
        """What a convolution or a pool puts before and after each side in turn, unless it pads as `SAME`."""
        sides = self.rank - 2
        given = [0] * sides if self["padding_algorithm"] == "VALID" else self["paddings"]
        return [*given] if len(given) == 2 * sides else [amount for amount in given for _ in range(2)]

    def counts_uneven_padding(self) -> bool:
        """Whether a pool averages over such padding. Paddle takes that before an axis for that after it."""
        amounts = self.paddings()
        counts = self["pooling_type"] == "avg" and not (self["exclusive"] or self["adaptive"])
        return counts and (amounts[::2] != amounts[1::2] or self["padding_algorithm"] == "SAME")

    def normalises_several_axes(self) -> bool:
        return self["begin_norm_axis"] not in (-1, self.rank - 1)

    def takes_nothing(self) -> bool:
        """Whether a `slice` is empty, whatever the dims."""
        bounds = zip(self["starts"], self["ends"], strict=False)
        return any(None not in (start, end) and 0 <= end <= start for start, end in bounds)

    def has_whole_scale(self) -> bool:
        """Whether a resize enlarges each side by a whole factor."""
        return bool(self["scale"]) and all(factor >= 1 and not factor % 1 for factor in self["scale"])

    def is_scaled_unevenly(self) -> bool:
        """Whether a side times its `scale` may not be whole. Paddle steps by the scale, others by sizes."""
        sides = zip(self.dims[2:], self["scale"], strict=False)
        is_uneven = any(factor % 1 and (side < 0 or side * factor % 1) for side, factor in sides)
        return is_uneven and not any(self.op.operands[1:])

    def lone_sides(self) -> list[int]:
        """The axes along which a resize may make one pixel of several. Paddle then takes the first."""
        doubtful = (1, -1) if any(self.op.operands[1:3]) else (1,)
        return [at for at in range(2, self.rank) if self.dims[at] != 1 and self.result_dims[at] in doubtful]

    def prior_sizes(self) -> list[tuple[float, float]]:
        """The width and the height of each box that a `prior_box` puts in a cell."""
        ratios, sizes = [1.0], []
        for ratio in self["aspect_ratios"]:
            if all(abs(ratio - seen) >= 1e-6 for seen in ratios):
                ratios += [ratio, 1 / ratio] if self["flip"] else [ratio]
        for at, side in enumerate(self["min_sizes"]):
            own = [(side * sqrt(ratio), side / sqrt(ratio)) for ratio in ratios]
            for most in self["max_sizes"][at : at + 1]:
                own.insert(1 if self["min_max_aspect_ratios_order"] else len(own), (sqrt(side * most),) * 2)
            sizes += own
        return sizes
