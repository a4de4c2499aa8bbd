"""Tables of the forms of ops that a reader gets wrong."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any

from pirls.analysis.values import Values, overwrites
from pirls.dialects.effects import is_in_place
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation
from pirls.ir.types import DenseTensor
from pirls.targets.rewriting import dims_of, dtype_of

_UNSEEN_WRITES = ("pd_op.batch_norm_", "pd_op.rnn_", "pd_op.share_data_")  # at inference


class Form:
    """An op, by its attributes and its first operand."""

    def __init__(self, op: Operation, values: Values) -> None:
        self.op, self._values = op, values

    def __getitem__(self, name: str) -> Any:
        return self.op.plain(name)

    @cached_property
    def dims(self) -> tuple[int, ...]:
        return dims_of(self.op.operands[0])

    @property
    def result_dims(self) -> tuple[int, ...]:
        return dims_of(self.op.results[0])

    @property
    def dtype(self) -> str:
        return dtype_of(self.op.operands[0])

    def contents(self, operand: int) -> tuple[Any, ...]:
        """With None for what is computed."""
        found = self._values.contents_of(self.op.operands[operand])
        return (None,) if found is None else tuple(found)

    def may_infer_a_section(self) -> bool:
        """Of a `split`."""
        sections = self.contents(1)
        return sections == (None,) or {None, -1} <= {*sections}

    def normalises_several_axes(self) -> bool:
        """Of a `layer_norm`."""
        return self["begin_norm_axis"] not in (-1, len(self.dims) - 1)

    def counts_uneven_padding(self) -> bool:
        """Of a pool. Paddle takes the padding before an axis for that after it."""
        amounts = self["paddings"]
        is_uneven = len(amounts) == 2 * (len(self.dims) - 2) and amounts[::2] != amounts[1::2]
        counts = self["pooling_type"] == "avg" and not (self["exclusive"] or self["adaptive"])
        return counts and (is_uneven or self["padding_algorithm"] == "SAME")

    def takes_nothing(self) -> bool:
        """Of a `slice`, whatever the dims."""
        bounds = zip(self.contents(1), self.contents(2), strict=False)
        return any(None not in (start, end) and 0 <= end <= start for start, end in bounds)

    def may_take_the_last(self) -> bool:
        """Of a `slice`. Paddle reads the range from -1 to 0 as that element."""
        is_element = len(self["axes"]) == 1 and bool(self["decrease_axis"])
        return is_element and self.contents(1)[0] in (None, -1) and self.contents(2)[0] in (None, 0)


class Flaws:
    """An op's flaws hold for its in-place form too."""

    def __init__(self) -> None:
        self._by_op: dict[str, list[tuple[str, Callable[[Form], object]]]] = defaultdict(list)

    def add(self, names: str, phrase: str, applies: Callable[[Form], object] = lambda form: True) -> None:
        for name in names.split():
            self._by_op[f"pd_op.{name}"].append((phrase, applies))

    def of(self, op: Operation, values: Values) -> str | None:
        """The phrase that says which form is at fault. It is empty if all are."""
        form, name = Form(op, values), op.name[:-1] if is_in_place(op.name) else op.name
        found = next((phrase for phrase, applies in self._by_op.get(name, ()) if applies(form)), None)
        return "in place, before other readers" if found is None and _is_write_read(op) else found


def _is_write_read(op: Operation) -> bool:
    if not is_in_place(op.name) or op.name in _UNSEEN_WRITES:
        return False
    written = (x for x in op.operands if x and isinstance(x.type, DenseTensor) and overwrites(op, x))
    return any(position_of(user) > position_of(op) for value in written for user in value.uses)
