"""A program's dataflow as a graph, in which parameters and constants are part of the ops that use them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from pirls.analysis.liveness import holds_weight
from pirls.ir.lowering import original_name
from pirls.ir.operations import Argument, Operation, Unresolved, Value
from pirls.ir.program import Program

_CONSTANTS = ("pd_op.full", "pd_op.full_int_array", "builtin.constant")
_LONGEST_LIST = 64  # of constants; a longer one is a node
_MOST_NEIGHBOURS = 60  # in each direction; more could not be read


def is_folded(op: Operation) -> bool:
    if len(op.results) != 1 or not op.results[0].uses or op.regions:
        return False
    if op.name == "builtin.combine":
        is_short = len(op.operands) <= _LONGEST_LIST
        return is_short and all(value and original_name(value.op) in _CONSTANTS for value in op.operands)
    return original_name(op) in _CONSTANTS or holds_weight(op)


def shown_inside_user(value: Value) -> bool:
    return not isinstance(value, Argument | Unresolved) and is_folded(value.op)


def flows_into(op: Operation) -> Iterator[tuple[Operation, Value | None]]:
    """Each op with an edge to this one, and the value on it. A region's end hands no value of its own."""
    for value in dict.fromkeys(op.operands):
        if value and not isinstance(value, Unresolved) and not shown_inside_user(value) and value.op.block:
            yield value.op, value
    for block in op.blocks():
        if block.ops and block.ops[-1].name == "cf.yield":
            yield block.ops[-1], None


def _before(op: Operation) -> Iterable[Operation]:
    return (source for source, _ in flows_into(op))


def _after(op: Operation) -> Iterable[Operation]:
    arguments = (value for block in op.blocks() for value in block.arguments)
    yield from (user for value in (*op.results, *arguments) for user in value.uses)
    if op.name == "cf.yield" and op.block and op.block.op.block:
        yield op.block.op


def whole(program: Program) -> list[Operation]:
    return [op for op in program.walk() if not is_folded(op)]


def neighbourhood(centre: Operation, depth: int) -> list[Operation]:
    """The ops up to `depth` steps upstream and downstream, nearest first."""
    reached = (islice(_reached(centre, depth, step), _MOST_NEIGHBOURS) for step in (_before, _after))
    return list(dict.fromkeys([centre, *(op for side in reached for op in side)]))


def _reached(
    centre: Operation, depth: int, step: Callable[[Operation], Iterable[Operation]]
) -> Iterator[Operation]:
    seen, ring = {centre}, [centre]
    while ring and depth:
        inner, ring, depth = ring, [], depth - 1
        for op in (other for near in inner for other in step(near)):
            if op not in seen:
                seen.add(op)
                ring.append(op)
                yield op
