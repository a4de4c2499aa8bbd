"""Constants, parameters and lists, which read best inside the ops that use them."""

from collections.abc import Callable, Iterator

from pirls.analysis.constants import Constant, spell_constant
from pirls.analysis.kernels import kernel_literal
from pirls.analysis.liveness import holds_weight
from pirls.analysis.values import Values
from pirls.dialects.effects import PICKING_OPS
from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import is_kernel, original_name
from pirls.dialects.roles import given_name
from pirls.dialects.signatures import Port
from pirls.ir.operations import Argument, Operation, Unresolved, Value

_LONGEST = 64  # operands of a list, and characters of a constant
_LIST = "builtin.combine"


def short_name(op: Operation) -> str:
    name = original_name(op)  # `pd_op` has a `split` and a `slice` too
    return name if name in PICKING_OPS else name.removeprefix("pd_op.").removeprefix("builtin.")


def own_name(op: Operation) -> str:
    """The name of an input, an output or a weight. Constant folding and old prints store it elsewhere."""
    names = (each.value for name, each in op.attributes.items() if name in ("parameter_name", "value"))
    return given_name(op) or (str(next(names, "")) if holds_weight(op) else "")


def operand_ports(op: Operation, table: OpTable) -> tuple[Port | None, ...]:
    signature = table.signature(original_name(op))
    fits = signature and len(signature.operands) == len(op.operands)
    return signature.operands if signature and fits else (None,) * len(op.operands)


class Inlining:
    """Holds only while the program does not change."""

    def __init__(self) -> None:
        self._values = Values()

    def takes(self, op: Operation) -> bool:
        """Whether the op is shown only inside its users."""
        if len(op.results) != 1 or not op.results[0].uses or op.regions or op.broken:
            return False
        if op.name == _LIST:  # a list in a list keeps its line, so nothing here nests
            is_flat = not any(value and value.op.name == _LIST for value in op.operands)
            return is_flat and len(op.operands) <= _LONGEST
        return holds_weight(op) or self._literal_of(op.results[0]) is not None

    def _literal_of(self, value: Value) -> Constant | None:
        return kernel_literal(value) if is_kernel(value.op) else self._values.literal_of(value)

    def is_inside(self, value: Value) -> bool:
        return not isinstance(value, Argument | Unresolved) and self.takes(value.op)

    def elements(self, value: Value | None) -> Iterator[Value]:
        """The value, or the elements of a list that is shown in place."""
        is_list = value and value.op.name == _LIST and self.is_inside(value)
        return filter(None, value.op.operands if value and is_list else [value])

    def shown_ops(self, op: Operation) -> list[Operation]:
        """The op itself, or those that show it."""
        if not self.takes(op):
            return [op]
        return [*dict.fromkeys(shown for user in op.results[0].uses for shown in self.shown_ops(user))]

    def spell(self, value: Value | None, name: Callable[[Value], str]) -> str:
        if value is None:
            return "none"
        if not self.is_inside(value):
            return name(value)
        if value.op.name == _LIST:
            return f"[{','.join(self.spell(element, name) for element in value.op.operands)}]"
        constant = self._literal_of(value)
        return own_name(value.op) if constant is None else spell_constant(constant, _LONGEST)
