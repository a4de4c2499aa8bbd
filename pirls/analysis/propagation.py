"""Carries types through everything downstream, and through loops until nothing changes."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache, partial
from heapq import heappop, heappush

from pirls.analysis.constants import Constant
from pirls.analysis.facts import FactFinder, Facts
from pirls.analysis.misdeclared import misdeclares_dims
from pirls.analysis.results import UNTOLD, Types, results_of, with_dims
from pirls.analysis.shapes.inference import function_of
from pirls.analysis.shapes.tensors import UNKNOWN, Conflict
from pirls.analysis.values import Values
from pirls.dialects.op_table import OpTable
from pirls.ir.editing import Position, position_of
from pirls.ir.operations import Operation, Value, best_type, type_is_stated
from pirls.ir.program import Program
from pirls.ir.types import NULL_TYPE, DenseTensor, SimpleType, Type, Vector, compatible


def analyse(program: Program, table: OpTable, given: Mapping[Value, Type] | None = None) -> Values:
    """All that can be told of every value, if the `given` ones had those types. Changes nothing."""
    propagation = _Propagation(table, (), given or {})
    propagation.run(program.walk())
    return propagation.values


def corrected_types(program: Program, table: OpTable, stale: Collection[Operation]) -> dict[Value, Type]:
    """The values whose types change once the `stale` ops agree with the definitions of their operands.

    It visits only the ops that the change reaches.
    """
    propagation = _Propagation(table, stale, {})
    propagation.run(stale)
    return propagation.values.types


def result_types(op: Operation, table: OpTable) -> Types:
    """The types for an op whose results have none yet. None where they cannot be told."""
    facts, signature = _facts(op, Values(), FactFinder()), table.signature(op.name)
    blank = DenseTensor(SimpleType("undefined"), UNTOLD)
    ports = signature.results if signature and signature.described else ()
    blanks = tuple(Vector((blank,)) if port.kind.endswith("[]") else blank for port in ports)
    facts = facts._replace(results=blanks or facts.results)
    try:
        found = results_of(facts, table)
    except Conflict:
        found = [None] * len(facts.results)
    like = next((each for each in facts.operands if isinstance(each, DenseTensor)), None)

    def finished(type: Type | None, is_optional: bool = False) -> Type | None:
        if isinstance(type, Vector):
            return Vector(tuple(finished(each) or each for each in type.elements))
        if type in (None, blank) and is_optional:
            return NULL_TYPE
        type = type or blank
        if not isinstance(type, DenseTensor) or (type.dtype is not blank.dtype and type.dims != blank.dims):
            return type
        if not (like and signature and function_of(signature)):
            return None
        dims = (UNKNOWN,) * len(like.dims) if type.dims == blank.dims else type.dims
        return DenseTensor(like.dtype if type.dtype is blank.dtype else type.dtype, dims)

    optional = {index for index, port in enumerate(ports) if index and port.optional}
    return [finished(type, index in optional) for index, type in enumerate(found)]


def _facts(op: Operation, values: Values, finder: FactFinder) -> Facts:
    facts = finder.facts_of(op)
    operands = tuple(
        values.type_of(value) if value and (value in values.types or type_is_stated(value)) else stated
        for value, stated in zip(op.operands, facts.operands, strict=True)
    )
    constants = tuple(
        _most_known(value, literal, values)
        for value, literal in zip(op.operands, facts.constants, strict=True)
    )
    return facts._replace(operands=operands, constants=constants)


def _most_known(value: Value | None, literal: Constant | None, values: Values) -> Constant | None:
    if isinstance(literal, tuple) and None in literal:  # a list of literals and computed sizes
        return values.constant_of(value) or literal
    return values.constant_of(value) if literal is None else literal


class _Propagation:
    def __init__(self, table: OpTable, stale: Collection[Operation], given: Mapping[Value, Type]) -> None:
        self.values = Values()
        self._given = given
        self._finder = FactFinder()
        self._results_of = cache(partial(results_of, table=table))  # a network repeats its layers
        self._retyped = set(stale)  # their declared types no longer count for anything
        self._reached = set(stale)  # those, and the ops whose operands may hold something else
        self._entered: set[Operation] = set()  # loops
        self._queue: list[tuple[Position, int, Operation]] = []
        self._queued: set[Operation] = set()

    def run(self, ops: Iterable[Operation]) -> None:
        for value, type in self._given.items():
            self._set(value, type)
        self._enqueue(ops)
        while self._queue:
            op = heappop(self._queue)[2]
            self._queued.remove(op)
            if op.name == "cf.yield" and op.block:
                self._leave(op.block.op, op)
            elif op.regions:
                self._enter(op)
            elif not op.broken:
                self._plain(op)

    def _enqueue(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            if op not in self._queued:
                self._queued.add(op)
                heappush(self._queue, (position_of(op), id(op), op))

    def _set(self, value: Value, type: Type | None) -> None:
        type = self._given.get(value, type)
        if type is None or type is self.values.type_of(value):
            return
        if type is best_type(value):
            del self.values.types[value]
        else:
            self.values.types[value] = type
        self._retyped.update(value.uses)
        self._reach(value)

    def _reach(self, value: Value) -> None:
        self._reached.update(value.uses)
        self._enqueue(value.uses)

    def _plain(self, op: Operation) -> None:
        values = self.values
        values.conflicts.pop(op, None)
        if misdeclares_dims(op):
            self._reached.add(op)
            self._retyped.add(op)
        if op not in self._reached and _is_placeholder(op):
            return
        declared = [best_type(value) for value in op.results]
        blanks = tuple(with_dims(type, UNTOLD) for type in declared)
        try:
            found = self._results_of(_facts(op, values, self._finder)._replace(results=blanks))
        except Conflict as conflict:
            values.conflicts[op] = conflict
            found = declared
        for index, (value, old, new) in enumerate(zip(op.results, declared, found, strict=False)):
            # Nothing reads a batch norm's scratch results, whose dims no function tells.
            is_doubted = op in self._retyped and any(op.operands) and bool(index == 0 or value.uses)
            new = _told(new, with_dims(old, None) if is_doubted else old)
            self._set(value, new if op in self._reached else _sharpest(old, new))
            values.forget_contents(value)
            if op in self._reached and values.is_followed(value):
                self._reach(value)

    def _enter(self, op: Operation) -> None:
        blocks = op.blocks()
        if op.name == "pd_op.while" and len(blocks) == 1:
            self._entered.add(op)
            for argument, start in zip(blocks[0].arguments, op.operands[1:], strict=False):
                self._set(argument, self.values.type_of(start))
        self._enqueue(op.yields())

    def _leave(self, holder: Operation, end: Operation) -> None:
        type_of = self.values.type_of
        if holder.name == "pd_op.while" and end.block:
            if holder not in self._entered:
                self._entered.add(holder)
                self._enqueue([holder])
                return
            carried = zip(end.block.arguments, end.operands[1:], holder.results, strict=False)
            for argument, yielded, result in carried:
                joined = _joined([type_of(argument), type_of(yielded)])
                self._set(argument, joined)  # dims only ever become unknown here, so this ends
                self._set(result, joined or with_dims(type_of(yielded), None))
        elif holder.name in ("pd_op.if", "pd_op.pylayer"):
            ends = holder.yields()[: 1 if holder.name == "pd_op.pylayer" else None]
            for result, *branches in zip(holder.results, *(each.operands for each in ends), strict=False):
                if branches:
                    self._set(result, _joined([*map(type_of, branches)]) or with_dims(type_of(result), None))


def _is_placeholder(op: Operation) -> bool:
    """What a loop or a branch sets starts as a `full`, declared with the type that it will have."""
    users = [user.name for value in op.results for user in value.uses]
    return op.name == "pd_op.full" and bool(users) and {*users} <= {"pd_op.while", "cf.yield"}


def _told(found: Type | None, fallback: Type | None) -> Type | None:
    if isinstance(found, Vector) and isinstance(fallback, Vector) and fallback.elements:
        others = [*fallback.elements, *[fallback.elements[-1]] * len(found.elements)]
        return Vector(tuple(_told(a, b) or b for a, b in zip(found.elements, others, strict=False)))
    if isinstance(found, DenseTensor) and found.dims == UNTOLD:
        return found._replace(dims=fallback.dims) if isinstance(fallback, DenseTensor) else fallback
    return found or fallback


def _sharpest(declared: Type | None, found: Type | None) -> Type | None:
    """An op that no change reaches keeps what Paddle knew of it and we do not."""
    if declared is found or not isinstance(declared, DenseTensor) or not isinstance(found, DenseTensor):
        return found
    agree = len(declared.dims) == len(found.dims) and compatible(declared, found)
    return declared._replace(dims=tuple(map(max, declared.dims, found.dims))) if agree else found


def _joined(types: Types) -> Type | None:
    """The type of a result that may be any of these."""
    first = types[0]
    if all(type is first for type in types):
        return first
    tensors = [type for type in types if isinstance(type, DenseTensor)]
    if len(tensors) < len(types) or len({(tensor.dtype, len(tensor.dims)) for tensor in tensors}) > 1:
        return None
    columns = zip(*(tensor.dims for tensor in tensors), strict=True)
    return tensors[0]._replace(dims=tuple(dims[0] if len(set(dims)) == 1 else UNKNOWN for dims in columns))
