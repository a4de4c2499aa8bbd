"""Changes a program in terms of what its ops mean. The API and every transformation go through this."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from typing import Any

from pirls.analysis.misdeclared import may_be_old_scalar, misdeclares_dims
from pirls.analysis.propagation import corrected_types
from pirls.base.findings import Error
from pirls.base.wording import counted, shortened
from pirls.dialects.op_table import table_of
from pirls.dialects.roles import FETCH, NAMED_OPS, PARAMETER, Role, given_name, role_of
from pirls.dialects.signatures import Port
from pirls.ir.editing import Rewiring, is_available, position_of
from pirls.ir.operations import Block, Operation, Value, best_type
from pirls.ir.program import Program, Weight
from pirls.ir.types import Type
from pirls.transform.building import (
    Builder,
    full_name,
    next_column,
    ordered,
    parameter_op,
    require_valid,
    typed_attribute,
)


class Editor:
    """Edits one program. A method that raises `Error` has changed nothing.

    Types lag behind the edits until `carry_types`, so a run of edits shares that work.
    """

    def __init__(self, program: Program, before_first_edit: Callable[[], None] | None = None) -> None:
        self.program = program
        self.table = table_of(program)
        self.rewiring = Rewiring(program, before_first_edit)
        self._names = (f"%new_{number}" for number in count())
        self._with_roles = {op for op in program.block.ops if role_of(op)}
        self._by_name: dict[Role, dict[str, Operation]] = {}

    def named(self, role: Role) -> Mapping[str, Operation]:
        """The inputs, outputs or parameters, in order. Of two with one name, the first."""
        if role not in self._by_name:
            found = self._by_name[role] = {}
            for op in sorted((op for op in self._with_roles if role_of(op) == role), key=position_of):
                found.setdefault(given_name(op), op)
        return self._by_name[role]

    def type_of(self, value: Value) -> Type | None:
        self.carry_types()
        return best_type(value)

    def carry_types(self) -> None:
        if stale := self.rewiring.stale:
            for value, type in corrected_types(self.program, self.table, stale).items():
                self.rewiring.set_type(value, type)
            stale.clear()

    def correct_declarations(self) -> None:
        """Corrects the dims that Paddle declares wrongly for a few ops."""
        ops = self.program.walk()
        self.rewiring.stale.update(op for op in ops if misdeclares_dims(op) or may_be_old_scalar(op))
        self.carry_types()

    def insert(
        self,
        name: str,
        operands: Sequence[Any] = (),
        attributes: Mapping[str, Any] | None = None,
        *,
        before: Operation | None = None,
        after: Operation | None = None,
        types: Sequence[Type] | None = None,
    ) -> Operation:
        """An operand is a value, None, a number, or a list of those. `relu` is short for `pd_op.relu`."""
        name = full_name(name, self.table)
        attributes = dict(attributes or {})
        if name == FETCH and "col" not in attributes:
            attributes["col"] = next_column(self._with_roles)
        self.carry_types()
        builder = Builder(self.table, self._names)
        op = builder.op(name, operands, attributes, types)
        self._require_new_name(op, given_name(op))
        self._add(builder.ops, name, *self._place(builder.ops, before, after))
        return op

    def add_parameter(self, name: str, weight: Weight) -> Value:
        op = parameter_op(name, weight.type, next(self._names), self.table)
        self._require_new_name(op, name)
        block = self.program.block
        self._add([op], PARAMETER, block, block.order.after[None])
        self.program.weights[op] = weight
        return op.results[0]

    def set_weight(self, parameter: Operation, weight: Weight) -> None:
        """The parameter takes the weight's shape and dtype, as do others of its name."""
        self.rewiring.require_op(parameter)
        for op in self._namesakes(parameter):
            self.rewiring.set_type(op.results[0], weight.type)
            self.program.weights[op] = weight

    def erase(self, op: Operation) -> None:
        if op.name == "cf.yield" and op.block is not self.program.block:
            raise Error("cannot erase a `cf.yield`: its region must end with one")
        self.rewiring.erase(op)
        if op in self._with_roles:
            self._with_roles.remove(op)
            self._by_name.clear()

    def set_operand(self, op: Operation, index: int, given: Any) -> None:
        block = self.rewiring.require_op(op)
        if not -len(op.operands) <= index < len(op.operands):
            raise Error(
                f"`{op.name}` has {counted(len(op.operands), 'operand')}, so none has the index {index}"
            )
        index %= len(op.operands)
        signature = self.table.signature(op.name)
        ports = signature.operands if signature and len(signature.operands) == len(op.operands) else ()
        port = ports[index] if ports else Port("operand", "tensor")
        if given is None and not port.optional:
            raise Error(f"`{op.name}` needs a value for `{port.name}`, which is not optional")
        if not isinstance(given, Value):
            self.carry_types()
        builder = Builder(self.table, self._names)
        peers = [*zip(ports or [port] * len(op.operands), op.operands, strict=True)]
        value = builder.operand(op.name, port, given, peers)
        self._add(builder.ops, op.name, block, op)
        self.rewiring.set_operand(op, index, value)

    def replace_all_uses(self, old: Value, new: Value, keep: Collection[Operation] = ()) -> None:
        self.rewiring.replace_all_uses(old, new, keep)

    def set_attribute(self, op: Operation, name: str, value: Any, *, may_share_name: bool = False) -> None:
        self.rewiring.require_op(op)
        attributes = {**op.attributes, name: typed_attribute(op.name, name, value, self.table)}
        require_valid(op.name, name, attributes, self.table)
        is_renamed = op.name in NAMED_OPS and NAMED_OPS[op.name][1] == name
        if is_renamed and attributes[name].value != given_name(op):
            if not may_share_name:
                self._require_new_name(op, attributes[name].value)
            self._by_name.clear()
        is_new = name not in op.attributes
        self.rewiring.set_attributes(op, ordered(op.name, attributes, self.table) if is_new else attributes)

    def _namesakes(self, op: Operation) -> list[Operation]:
        name = given_name(op)
        return [other for other in self._with_roles if other.name == op.name and given_name(other) == name]

    def _require_new_name(self, op: Operation, name: str) -> None:
        """Paddle keeps inputs and parameters in one scope, and would make one tensor of two."""
        role = role_of(op)
        if role and not name:
            raise Error(f"the name of a `{op.name}` cannot be empty")
        rivals: Sequence[Role] = ("output",) if role == "output" else ("input", "parameter") if role else ()
        for rival in rivals:
            if name in self.named(rival):
                raise Error(f'the program already has the {rival} "{shortened(name)}"')

    def _place(
        self, ops: Sequence[Operation], before: Operation | None, after: Operation | None
    ) -> tuple[Block, Operation | None]:
        if before and after:
            raise Error("give `before` or `after`, not both")
        if before:
            return self.rewiring.require_op(before), before
        if after:
            block = self.rewiring.require_op(after)
            if after.name == "cf.yield":
                raise Error("nothing can follow a `cf.yield`")
            return block, block.order.after[after]
        block, needed = self.program.block, _outer_operands(ops)
        for value in needed:
            self.rewiring.require_value(value)
        outputs = () if role_of(ops[-1]) == "output" else self.named("output").values()
        return block, next((op for op in outputs if all(is_available(v, block, op) for v in needed)), None)

    def _add(self, ops: Sequence[Operation], user: str, block: Block, before: Operation | None) -> None:
        for value in _outer_operands(ops):
            self.rewiring.require_available(value, user, block, before)
        for op in ops:
            self.rewiring.insert(op, block, before)
            if block is self.program.block and (role := role_of(op)):
                self._with_roles.add(op)
                self._by_name.pop(role, None)


def _outer_operands(ops: Sequence[Operation]) -> list[Value]:
    own = set(ops)
    return [value for op in ops for value in op.operands if value and value.op not in own]
