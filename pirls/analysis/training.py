"""How the ops of a training program belong together."""

from collections.abc import Sequence

from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import original_name
from pirls.dialects.roles import forward_name, is_gradient, is_optimizer
from pirls.ir.operations import Operation, Value

_LONGEST_CHAIN = 32  # of gradient ops that repeat nothing of their forward ops


def push_of(pop: Operation) -> Operation | None:
    """The `cf.tuple_push` whose values a `cf.tuple_pop` gives."""
    outlet = pop.operands[0] if pop.name == "cf.tuple_pop" and pop.operands else None
    if not outlet or outlet.op.name != "cf.stack_create" or len(outlet.op.results) != 3:
        return None
    pushes = [user for user in outlet.op.results[1].uses if user.name == "cf.tuple_push"]
    return pushes[0] if len(pushes) == 1 else None


def pushed_as(value: Value | None) -> Value | None:
    """What was pushed, if the value is popped."""
    push = push_of(value.op) if type(value) is Value else None
    if not (value and push) or len(push.operands) != len(value.op.results) + 1:
        return None
    return push.operands[value.op.results.index(value) + 1]


def _operands(op: Operation, table: OpTable) -> dict[str, Value]:
    """The operands by port. Constants are left out, since the backward pass may make them again."""
    signature = table.signature(original_name(op))
    ports = signature.operands if signature and len(signature.operands) == len(op.operands) else ()
    pairs = zip(ports, op.operands, strict=False)
    return {port.name: pushed_as(value) or value for port, value in pairs if value and not port.constant}


def forward_of(op: Operation, table: OpTable, reach: int = _LONGEST_CHAIN) -> Operation | None:
    """The op that a gradient op belongs to. None unless exactly one fits."""
    name = forward_name(original_name(op))
    signature = table.signature(name)
    if not (signature and signature.results and reach):
        return None
    given = _operands(op, table)
    inputs = {port.name: given[port.name] for port in signature.operands if port.name in given}

    def fits(other: Operation) -> bool:
        if original_name(other).removesuffix("_") != name:
            return False
        shared = (spec.name for spec in signature.attributes if spec.name in op.attributes)
        is_alike = all(op.plain(key) == other.plain(key) for key in shared)
        return is_alike and inputs.items() <= _operands(other, table).items()

    found = {given[port.name].op for port in signature.results if port.name in given}
    users = [user for value in [*inputs.values()][:1] for user in value.uses]
    found = {*filter(fits, found or users)}
    if len(found) != 1:
        result = _owner_of(given.get(f"{signature.results[0].name}_grad"), table, reach - 1)
        found = {result.op} if result and fits(result.op) else set()
    return found.pop() if found else None


def _owner_of(gradient: Value | None, table: OpTable, reach: int) -> Value | None:
    """The forward value that a gradient op's result is the gradient of."""
    if not gradient or gradient not in gradient.op.results:
        return None
    op = gradient.op
    signature = table.signature(original_name(op))
    if not (signature and forward_name(signature.name) and len(signature.results) == len(op.results)):
        return None
    port = signature.results[op.results.index(gradient)].name.removesuffix("_grad")
    if repeated := _operands(op, table).get(port):
        return repeated
    forward = forward_of(op, table, reach)
    return _operands(forward, table).get(port) if forward else None


def phases_of(ops: Sequence[Operation], table: OpTable) -> dict[str, Sequence[Operation]]:
    """Forward, backward and update, as runs of ops. Empty without a gradient op."""
    places = [
        index
        for index, op in enumerate(ops)
        if is_gradient(original_name(op))
        or (op.regions and any(is_gradient(original_name(inner)) for inner in op.walk()))
    ]
    if not places:
        return {}
    start, end = places[0], places[-1] + 1
    while start and original_name(ops[start - 1]) in ("pd_op.full", "pd_op.full_like", "cf.has_elements"):
        start -= 1  # the loss's own gradient
    if not any(is_optimizer(original_name(op), table) for op in ops[end:]):
        end = len(ops)
    phases = {"Forward": ops[:start], "Backward": ops[start:end], "Update": ops[end:]}
    return {name: run for name, run in phases.items() if run}


def optimizer_state(ops: Sequence[Operation], table: OpTable) -> set[Value]:
    """What the optimizers among these ops keep, such as moments and the learning rate."""
    optimizers = {name for name in {*map(original_name, ops)} if is_optimizer(name, table)}
    return {
        value
        for op in (ops if optimizers else ())
        if original_name(op) in optimizers
        for port, value in _operands(op, table).items()
        if port not in ("param", "grad")
    }
