"""Carries corrected types through to everything downstream."""

from collections.abc import Collection, Iterable, Sequence

from pirls.analysis.facts import FactFinder, Facts
from pirls.analysis.shapes.inference import function_of, infer
from pirls.analysis.shapes.tensors import UNKNOWN, Conflict
from pirls.dialects.op_table import OpTable
from pirls.ir.operations import Block, Operation, Value, best_type, type_is_stated
from pirls.ir.program import Program
from pirls.ir.types import NULL_TYPE, DenseTensor, SimpleType, Type, Vector, compatible
from pirls.lint.rules.signatures import check_signature

Types = Sequence[Type | None]


def corrected_types(program: Program, table: OpTable, stale: Collection[Operation]) -> dict[Value, Type]:
    """The values whose types change once the `stale` ops agree with the definitions of their operands."""
    propagation = _Propagation(table, stale)
    propagation.block(program.block)
    return propagation.types


def result_types(op: Operation, table: OpTable) -> Types:
    """For an op whose results have no types yet. None where they cannot be told."""
    facts, signature = FactFinder().facts_of(op), table.signature(op.name)
    blank = DenseTensor(SimpleType("undefined"), (-2,))
    ports = signature.results if signature and signature.described else ()
    blanks = tuple(Vector((blank,)) if port.kind.endswith("[]") else blank for port in ports)
    found = _Propagation(table, ())._results(facts._replace(results=blanks or facts.results))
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

    return [finished(type, index > 0 and bool(ports)) for index, type in enumerate(found)]


class _Propagation:
    def __init__(self, table: OpTable, stale: Collection[Operation]) -> None:
        self.types: dict[Value, Type] = {}
        self._table = table
        self._stale = stale
        self._facts_of = FactFinder().facts_of

    def block(self, block: Block) -> None:
        for op in block.ops:
            if op.regions:
                self._holder(op)
            elif not op.broken and (op in self._stale or self._any_changed(op.operands)):
                self._plain(op)

    def _any_changed(self, values: Iterable[Value | None]) -> bool:
        return any(value in self.types for value in values)

    def _now(self, value: Value | None) -> Type | None:
        return NULL_TYPE if value is None else self.types.get(value) or best_type(value)

    def _set(self, values: Sequence[Value], types: Types) -> None:
        for value, type in zip(values, types, strict=False):
            if type and type is not best_type(value):
                self.types[value] = type

    def _plain(self, op: Operation) -> None:
        before = self._facts_of(op)
        operands = tuple(
            self._now(value) if value and (value in self.types or type_is_stated(value)) else stated
            for value, stated in zip(op.operands, before.operands, strict=True)
        )
        after = self._results(before._replace(operands=operands))
        # A result that the change does not reach keeps what Paddle knew of it and we do not.
        unreached = self._results(before) if operands != before.operands else [None] * len(after)
        for value, old, new in zip(op.results, unreached, after, strict=False):
            if new and value.type and (new is not old or not compatible(new, value.type)):
                self._set([value], [new])

    def _results(self, facts: Facts) -> Types:
        match facts.name, facts.operands:
            case "builtin.combine", operands if all(operands):
                return [Vector(tuple(filter(None, operands)))]
            case "builtin.split", (Vector(elements=elements),) if len(elements) == len(facts.results):
                return elements
            case "builtin.slice", (Vector(elements=elements),):
                return [
                    t
                    for i, t in enumerate(elements)
                    if i == getattr(facts.attributes.get("index"), "value", -1)
                ]
        signature = self._table.signature(facts.name)
        unknown = [None] * len(facts.results)
        if not signature or any(
            problem.severity == "error" for problem in check_signature(facts, self._table)
        ):
            return unknown
        try:
            return infer(facts, signature)
        except Conflict:
            return unknown

    def _holder(self, op: Operation) -> None:
        blocks = [block for region in op.regions for block in region.blocks]
        if op.name == "pd_op.while" and len(blocks) == 1:
            for values in (blocks[0].arguments, op.results):
                for value, source in zip(values, op.operands[1:], strict=False):
                    if source and source in self.types and best_type(value) is best_type(source):
                        self.types[value] = self.types[source]
        for block in blocks:
            self.block(block)
        if op.name in ("pd_op.if", "pd_op.pylayer"):
            ends = [block.ops[-1] for block in blocks if block.ops and block.ops[-1].name == "cf.yield"]
            for value, *yielded in zip(op.results, *(end.operands for end in ends), strict=False):
                if yielded and (op in self._stale or self._any_changed(yielded)):
                    self._set([value], [_joined(list(map(self._now, yielded)))])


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
