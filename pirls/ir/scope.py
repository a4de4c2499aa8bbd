"""Which value a name means. Text and JSON bind their operands here."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence

from pirls.ir.operations import Name, Operation, Unresolved, Value


def is_visible(value: Value, op: Operation) -> bool:
    """Whether `op` may use a value that is defined before it."""
    home = value.block
    while op.block is not None:
        if op.block is home:
            return op is not value.op
        op = op.block.op
    return False


class Scope:
    """The values of one program, by name. Sibling regions may use the same name."""

    def __init__(self) -> None:
        self.definitions: dict[Name, list[Value]] = {}  # each list in source order
        self.unresolved: dict[Name, list[Operation]] = {}
        self.redefinitions: dict[Value, Value] = {}  # to the value that it hides
        self._sorted: list[str] | None = None  # the names, once completion has asked for them

    def define(self, value: Value) -> None:
        """Add a value that follows all others in the source."""
        earlier = self.definitions.get(value.name)
        if earlier is None:
            self.definitions[value.name] = [value]
        else:
            self._note_redefinition(value, earlier)
            earlier.append(value)

    def redefine(self, name: Name, values: Sequence[Value]) -> None:
        """Replace every definition of a name."""
        for value in self.definitions.pop(name, ()):
            self.redefinitions.pop(value, None)
        for value in values:
            self.define(value)
        if self._sorted is not None:
            at = bisect_left(self._sorted, str(name))
            self._sorted[at : at + (self._sorted[at : at + 1] == [name])] = [str(name)] if values else []

    def names_starting(self, prefix: str, most: int) -> list[str]:
        if self._sorted is None:
            self._sorted = sorted(map(str, self.definitions))
        at = bisect_left(self._sorted, prefix)
        return [name for name in self._sorted[at : at + most] if name.startswith(prefix)]

    def _note_redefinition(self, value: Value, earlier: Sequence[Value]) -> None:
        for other in reversed(earlier):
            beside = other.block is value.block
            if beside or is_visible(other, value.op):
                self.redefinitions[value] = other
                return

    def bind(
        self, op: Operation, names: Iterable[Name | None], precedes: Callable[[Value], bool] | None = None
    ) -> None:
        """Set an op's operands. Without `precedes`, every value defined so far comes before it."""
        operands: list[Value | None] = []
        for name in names:
            if name is None:
                operands.append(None)
                continue
            for value in reversed(self.definitions.get(name, ())):
                if (precedes is None or precedes(value)) and (
                    (value.op.block is op.block and type(value) is Value) or is_visible(value, op)
                ):
                    value.uses.append(op)
                    break
            else:
                value = Unresolved(name, None, op)
                self.unresolved.setdefault(name, []).append(op)
            operands.append(value)
        op.operands = tuple(operands)

    def unbind(self, op: Operation) -> None:
        for value in op.operands:
            if isinstance(value, Unresolved):
                self.unresolved[value.name].remove(op)
                if not self.unresolved[value.name]:
                    del self.unresolved[value.name]
            elif value is not None:
                value.uses.remove(op)
        op.operands = ()

    def mentions(self, name: Name) -> list[Operation]:
        """The ops that have this name among their operands."""
        bound = [user for value in self.definitions.get(name, ()) for user in value.uses]
        return bound + self.unresolved.get(name, [])
