"""Every change to a program that has been read. Only this module touches its uses and its order of ops.

A method that raises `Error` has changed nothing.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from types import MappingProxyType

from pirls.base.findings import Error
from pirls.base.wording import counted
from pirls.ir.operations import Argument, Attributes, Block, Operation, Unresolved, Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import Type

Position = tuple[int, ...]


def position_of(op: Operation) -> Position:
    """A key that sorts ops as `walk` gives them. It holds until the next insertion."""
    if op.block is None:
        return ()
    holder = op.block.op
    return (*position_of(holder), holder.blocks().index(op.block), op.block.order.rank[op])


def values_of(op: Operation) -> Iterator[Value]:
    """The op's results, and the arguments of its blocks."""
    yield from op.results
    for region in op.regions:
        for block in region.blocks:
            yield from block.arguments


def is_available(value: Value, block: Block, before: Operation | None) -> bool:
    """Whether an op may use the value at this place. None is the end of the block."""
    while block is not value.block:
        if block.op.block is None:
            return False
        block, before = block.op.block, block.op
    if isinstance(value, Argument) or before is None:
        return True
    return block.order.rank[value.op] < block.order.rank[before]


class Rewiring:
    """Changes one program, and keeps its uses and its order right. It knows nothing of what ops mean."""

    def __init__(self, program: Program, before_first_edit: Callable[[], None] | None = None) -> None:
        self.program = program
        self.inserted: set[Operation] = set()
        self.changed: set[Operation] = set()  # since the program was read
        self.revision = 0  # grows with each change
        self.stale: set[Operation] = set()  # their result types may no longer be right
        self._before_first_edit = before_first_edit
        self._use_indexes: dict[Value, dict[Operation, set[int]]] = {}

    def holds(self, op: Operation) -> bool:
        while op.block is not None:
            op = op.block.op
        return op is self.program.module

    def require_op(self, op: Operation) -> Block:
        if op.block is None or not self.holds(op):
            raise Error(f"this `{op.name}` has been erased, or belongs to another program")
        return op.block

    def require_value(self, value: Value) -> None:
        if isinstance(value, Unresolved):
            raise Error(f"{value.label} is not defined")
        if not self.holds(value.op):
            raise Error(
                f"the `{value.op.name}` of {value.label} has been erased, or belongs to another program"
            )

    def require_available(self, value: Value, user: str, block: Block, before: Operation | None) -> None:
        self.require_value(value)
        if not is_available(value, block, before):
            is_outer = is_available(value, block, None) or value.block is self.program.block
            cause = "before it is defined" if is_outer else "outside the region that defines it"
            raise Error(f"`{user}` would use {value.label}, from `{value.op.name}`, {cause}")

    def insert(self, op: Operation, block: Block, before: Operation | None) -> None:
        """Adds a new op, which has its operands and results set and no regions."""
        for value in filter(None, op.operands):
            self.require_available(value, op.name, block, before)
        self._note(op)
        self.inserted.add(op)
        op.block = block
        block.changing().insert(op, before)
        for value in filter(None, op.operands):
            self._add_use(value, op)

    def erase(self, op: Operation) -> None:
        block = self.require_op(op)
        if used := next((value for value in op.results if value.uses), None):
            others = f" and {counted(len(used.uses) - 1, 'other')}" if len(used.uses) > 1 else ""
            raise Error(f"cannot erase `{op.name}`: {used.label} is used by `{used.uses[0].name}`{others}")
        self._note(op)
        for gone in (op, *op.walk()):
            for value in filter(None, gone.operands):
                self._remove_use(value, gone)
            self.stale.discard(gone)
            self.program.weights.pop(gone, None)
        block.changing().remove(op)
        op.block = None

    def hoist(self, op: Operation) -> None:
        """Moves the first op of a block without arguments to the place before the op that holds it."""
        source = self.require_op(op)
        target = self.require_op(source.op)
        assert source.order.before[op] is None and not source.arguments
        self._note(op)
        source.changing().remove(op)
        op.block = target
        target.changing().insert(op, source.op)
        self.stale.add(op)

    def set_operand(self, op: Operation, index: int, value: Value | None) -> None:
        block = self.require_op(op)
        if value is not None:
            self.require_available(value, op.name, block, op)
        self._set_operands(op, [*op.operands[:index], value, *op.operands[index + 1 :]])

    def replace_all_uses(self, old: Value, new: Value, keep: Collection[Operation] = ()) -> None:
        self.require_value(new)
        users = [user for user in dict.fromkeys(old.uses) if user not in keep]
        for user in users if new is not old else ():
            if user is new.op:
                raise Error(f"`{user.name}` would use its own result; pass it in `keep`")
            self.require_available(new, user.name, self.require_op(user), user)
        for user in users:
            self._set_operands(user, [new if value is old else value for value in user.operands])

    def set_attributes(self, op: Operation, attributes: Attributes) -> None:
        """Gives the op a new mapping, since other ops may share its old one."""
        self.require_op(op)
        self._note(op)
        op.attributes = MappingProxyType(dict(attributes))
        self.stale.add(op)

    def recast(self, op: Operation, name: str, operands: Sequence[Value | None]) -> None:
        """Turns the op into another, with the same attributes and results."""
        self._note(op)
        for value in filter(None, op.operands):
            self._remove_use(value, op)
        for value in filter(None, operands):
            self._add_use(value, op)
        op.name, op.operands = name, tuple(operands)

    def add_result(self, op: Operation, like: Value) -> Value:
        self._note(op)
        op.results = (*op.results, Value(like.name, like.type, op))
        return op.results[-1]

    def add_argument(self, block: Block, like: Value) -> Value:
        self._note(block.op)
        block.arguments.append(Argument(like.name, like.type, block))
        return block.arguments[-1]

    def set_type(self, value: Value, type: Type) -> None:
        self._note(value.op)
        value.type = type
        self.stale.update(value.uses)

    def _set_operands(self, op: Operation, operands: Sequence[Value | None]) -> None:
        self._note(op)
        for old, new in zip(op.operands, operands, strict=True):
            if old is not new:
                if old:
                    self._remove_use(old, op)
                if new:
                    self._add_use(new, op)
        op.operands = tuple(operands)
        self.stale.add(op)

    def _note(self, op: Operation) -> None:
        if not self.changed:
            if self._before_first_edit:
                self._before_first_edit()
            _state_types_once(self.program)
        self.changed.add(op)
        self.revision += 1

    def _add_use(self, value: Value, op: Operation) -> None:
        if value in self._use_indexes:
            self._use_indexes[value].setdefault(op, set()).add(len(value.uses))
        value.uses.append(op)

    def _remove_use(self, value: Value, op: Operation) -> None:
        """Removes one use in constant time: the value's last use takes its place."""
        if isinstance(value, Unresolved):
            return
        indexes = self._use_indexes.get(value)
        if indexes is None:
            indexes = self._use_indexes[value] = {}
            for index, user in enumerate(value.uses):
                indexes.setdefault(user, set()).add(index)
        gap, last = indexes[op].pop(), value.uses.pop()
        if gap < len(value.uses):
            value.uses[gap] = last
            indexes[last].remove(len(value.uses))
            indexes[last].add(gap)
        if not value.uses:
            del self._use_indexes[value]


def _state_types_once(program: Program) -> None:
    """Moves every type to its value's definition. The types that text repeats at uses would go stale."""
    ops = [program.module, *program.walk()]
    for op in ops:
        for value in values_of(op):
            value.type = best_type(value)
            if isinstance(value, Argument):
                value.type_is_stated = value.type is not None
        op.types_are_stated = True
    for op in ops:
        for operand, stated in zip(op.operands, op.operand_types or (), strict=False):
            if isinstance(operand, Unresolved):
                operand.type = stated
        op.operand_types = None
