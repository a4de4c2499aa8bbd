"""Works out the sizes of each op's results, in the program's order."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from pirls.analysis.facts import FactFinder
from pirls.analysis.liveness import live_ops
from pirls.analysis.shapes import inference
from pirls.analysis.shapes.tensors import Conflict
from pirls.analysis.sharing import Groups
from pirls.analysis.sizes import arithmetic, arranging, windows  # noqa: F401  (they register their functions)
from pirls.analysis.sizes.algebra import Dim, is_named, maximum, product
from pirls.analysis.sizes.elements import contents_of, span_of
from pirls.analysis.sizes.probing import Shape, probed
from pirls.analysis.sizes.reasoning import Reasoner, cause_of
from pirls.analysis.sizes.step import SIZE_FUNCTIONS, Known, Sized, Step, Untold, as_dim, depends_on_data
from pirls.analysis.sizes.windows import counts_of
from pirls.base.pacing import paced
from pirls.dialects.effects import (
    CONSTANT_OPS,
    SHAPE_OPS,
    SIZED_BY_DATA,
    in_place_pairs,
    is_in_place,
    written_by,
)
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import PARAMETER, is_optimizer, role_of
from pirls.ir.operations import Block, Operation, Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor, TensorArray, Type, Vector

# Ops whose second result is shaped as their first.
_WITH_TWIN = ("pd_op.topk", "pd_op.max_pool2d_with_index", "pd_op.max_pool3d_with_index")
_UNSHARED = ("pd_op.create_array", "builtin.combine")


class Walker:
    """Visits the ops without regions. `RegionWalker` adds branches and loops."""

    def __init__(
        self, program: Program, table: OpTable, under: Reasoner, inputs: Mapping[Value, Sized]
    ) -> None:
        self.under = under
        self.made: dict[Value, Known] = {**inputs}  # as each value's op gives it
        self.lists: dict[Value, Sized] = {}  # as they are now, by the first of the values that are one list
        self._changed: dict[Value, Known] = {}  # since they were made
        self._has_written_elements = False  # so that an input or a parameter may have known ones
        self._table, self._inputs, self._group_of = table, inputs, Groups(table).group_of
        self._live, self._finder = live_ops(program, table), FactFinder()
        self._shared: dict[tuple[object, ...], Sequence[Known]] = {}
        self._literals: dict[tuple[int, Type | None], Known] = {}

    def known(self, value: Value | None) -> Known:
        if value is None:
            return None
        if isinstance(value.type, TensorArray):
            return self.lists.get(self._group_of(value)[0])
        if value not in self.made:
            self.made[value] = self._literal(value) if value.op.name in CONSTANT_OPS else self.declared(value)
        return self._changed.get(value) or self.made[value]

    def set(self, value: Value, known: Known) -> None:
        self.made[value] = known
        self._changed.pop(value, None)

    def declared(self, value: Value) -> Known:
        return self._filled(value, [], value.op)

    def walk(self, block: Block) -> None:
        for op in paced(block.ops):
            is_source = op.name in CONSTANT_OPS or op.name == PARAMETER
            if is_source or not op.results or op.results[0] in self._inputs or self._only_updates_weights(op):
                continue  # worked out when asked for
            self.under.op = op
            if op in self._live:
                self.visit(op)
            else:
                with self.under.unless(None):
                    self.visit(op)

    def _only_updates_weights(self, op: Operation) -> bool:
        """Whether it is an optimizer step on tensors with no known elements, which changes nothing here."""
        if self._has_written_elements or not (is_in_place(op.name) and is_optimizer(op.name, self._table)):
            return False
        return all(role_of(value.op) for value in written_by(op))

    def visit(self, op: Operation) -> None:
        operands = [*map(self.known, op.operands)]
        try:
            found = [] if op.broken or op.regions else self._shared_results(op, operands)
        except (Untold, Conflict, *inference.ODD_ARGUMENTS):
            found = []
        for value, known in zip_longest(op.results, found[: len(op.results)]):
            if known or value.uses or not found:
                self.set(value, known or self.declared(value))
        if (written := written_by(op)) and not isinstance(op.results[0].type, TensorArray):
            self._overwrite(op, written)

    def _overwrite(self, op: Operation, written: Sequence[Value]) -> None:
        kept = [*map(self.made.get, op.results)]
        for each in written:
            self.forget_contents(each)
        for result, operand in in_place_pairs(self._table.signature(op.name))[:1]:
            for value in (op.results[result], *op.operands[operand : operand + 1]):
                if value and kept[result]:
                    self._changed[value] = known = kept[result]
                    self._has_written_elements |= isinstance(known, Sized) and bool(
                        known.contents or known.span
                    )

    def forget_contents(self, value: Value | None) -> None:
        """Forgets the elements of every value that may be the same tensor."""
        for each in self._group_of(value) if value else ():
            known = self.known(each) if each in self.made or each.op.name in CONSTANT_OPS else None
            if isinstance(known, list):
                self._changed[each] = [Sized(part.dims) for part in known]
            elif known and (known.contents or known.span):
                self._changed[each] = Sized(known.dims)

    def _literal(self, value: Value) -> Known:
        op, key = value.op, (id(value.op.attributes), value.type)
        if op.name == "pd_op.full" and op.plain("shape") != getattr(value.type, "dims", None):
            known = self.declared(value)
            return known._replace(is_placeholder=True) if isinstance(known, Sized) else known
        if key not in self._literals:
            known, signature = self.declared(value), self._table.signature(op.name)
            if isinstance(known, Sized) and signature and not op.broken:
                number = as_dim(op.plain("value")) if op.name == "pd_op.full" else None
                contents = contents_of(Step(op, signature, [], self.under), known.dims)
                known = Sized(known.dims, contents, None if number is None else (number, number))
            self._literals[key] = known
        return self._literals[key]

    def _shared_results(self, op: Operation, operands: list[Known]) -> Sequence[Known]:
        """A network repeats its layers, and an op like an earlier one demands nothing new."""
        if list in map(type, operands) or self.lists or op.name in _UNSHARED:
            return self._results(op, operands)
        results = [(value.type, not value.uses) for value in op.results]
        types = [value and value.type for value in op.operands]
        key = (op.name, self._finder.attributes_of(op), *operands, *types, *results)
        if (found := self._shared.get(key)) is None:
            before = self.under.symbol_count
            found = self._results(op, operands)
            if self.under.symbol_count == before and self.under.is_sure_to_run:
                self._shared[key] = found
        return found

    def _results(self, op: Operation, operands: list[Known]) -> Sequence[Known]:
        match op.name, operands:
            case "builtin.combine", _:
                parts = [each for each in operands if isinstance(each, Sized)]
                return [parts if len(parts) == len(operands) else None]
            case "builtin.split", [list(parts)]:
                return parts
            case "builtin.slice", [list(parts)]:
                return [parts[op.plain("index")]]
            case name, [Sized(dims)] if name in SHAPE_OPS:
                return [Sized((), (product(dims),)) if name == "pd_op.numel" else Sized((len(dims),), dims)]
        signature = self._table.signature(op.name)
        if not signature or len(signature.operands) != len(operands):
            return []
        step = Step(op, signature, operands, self.under)
        if any(value and isinstance(value.type, TensorArray) for value in (*op.operands[:1], op.results[0])):
            return [self._of_list(step)]
        first, *others = self._shapes(step)
        if isinstance(first, Sized):
            first = Sized(first.dims, contents_of(step, first.dims), span_of(step, first.dims))
        return [first, *others]

    def _shapes(self, step: Step) -> list[Known]:
        op, name = step.op, step.op.name.removeprefix("pd_op.").removesuffix("_")
        function = SIZE_FUNCTIONS.get(name) or SIZE_FUNCTIONS.get(step.signature.shape_function)
        try:
            found = function and function(step)
        except Untold:
            found = None
        if found and isinstance(step.operands[0], Sized) and found is step.operands[0].dims:
            return [Sized(step.operands[0].dims)]
        if found is not None:
            is_vector = isinstance(op.results[0].type, Vector)
            shapes = (
                [(*each.dims,) for each in found if isinstance(each, Sized)] if is_vector else [(*found,)]
            )
            return [self._filled(value, shapes, op) for value in op.results[: 1 + (op.name in _WITH_TWIN)]]
        learned = probed(step, self._finder.facts_of(op), self._table) or [[]] * len(op.results)
        counts = counts_of(step)
        learned = [counts.get(at, shapes) for at, shapes in enumerate(learned)]
        pairs = enumerate(zip(op.results, learned, strict=False))
        return [
            self._filled(value, shapes, op) if value.uses or not at else None for at, (value, shapes) in pairs
        ]

    def _filled(self, value: Value, shapes: Sequence[Shape], op: Operation) -> Known:
        type = best_type(value)
        if not isinstance(type, Vector):
            return self._tensor(type, shapes[0] if shapes else None, op)
        fitting = shapes if len(shapes) == len(type.elements) else [None] * len(type.elements)
        parts = [self._tensor(each, shape, op) for each, shape in zip(type.elements, fitting, strict=True)]
        return [*filter(None, parts)] if all(parts) else None

    def _tensor(self, type: Type | None, shape: Shape, op: Operation) -> Sized | None:
        """A declared dim counts only where nothing else tells."""
        if not isinstance(type, DenseTensor):
            return None
        if (shape is None or None in shape) and op.operands and not self._has_declared_operands(op):
            type = type._replace(dims=(-1,) * len(type.dims))
        if shape is None and min(type.dims, default=1) > 0:
            return Sized(type.dims)
        shape = (None,) * len(type.dims) if shape is None else shape
        declared = type.dims if len(type.dims) == len(shape) else (-1,) * len(shape)
        return Sized(tuple(self._dim(*pair, op) for pair in zip(shape, declared, strict=True)))

    def _has_declared_operands(self, op: Operation) -> bool:
        """Whether its operands have their declared dims. If not, its results' are stale too."""
        return all(
            _is_as_declared(self.made.get(value), best_type(value)) for value in filter(None, op.operands)
        )

    def _dim(self, found: Dim | None, declared: int, op: Operation) -> Dim:
        if isinstance(found, int):
            return found
        if found is None and (declared > 0 or (declared == 0 and not op.operands)):
            return declared
        if found is None:
            ports = getattr(self._table.signature(op.name), "operands", ())
            read = [value for value, port in zip(op.operands, ports, strict=False) if value and port.constant]
            is_data = op.name in SIZED_BY_DATA or any(map(depends_on_data, read))
            return self.under.symbol("data" if is_data else "unknown", op)
        return self.under.simplified(found)

    def _of_list(self, step: Step) -> Known:
        op, under = step.op, self.under
        if op.name == "pd_op.create_array":
            self.lists[self._group_of(op.results[0])[0]] = Sized((0,))
            return None
        assert op.operands[0]
        key, listed = self._group_of(op.operands[0])[0], step.operands[0]
        if is_in_place(op.name):
            self.lists.pop(key, None)
        if not isinstance(listed, Sized):
            return None
        length, *element = listed.dims
        own = [dim if is_named(dim) else under.another(dim) for dim in element]  # each element may differ
        match op.name.removeprefix("pd_op."):
            case "array_write_":
                [index], dims = step.integers("i"), step.dims(1)
                joined = dims if length == 0 else self.either(element, dims)
                self.lists[key] = Sized((under.simplified(maximum(length, step.size(index) + 1)), *joined))
            case "array_length":
                return Sized((1,) * len(getattr(op.results[0].type, "dims", ())), (length,))
            case "array_read" | "slice_array_dense" if length != 0:
                return Sized((*own,))
            case "array_to_tensor" if length != 0:
                axis = step["axis"] % (len(own) + step["use_stack"])
                own[axis : axis + 1 - step["use_stack"]] = [
                    length if step["use_stack"] else length * own[axis]
                ]
                return Sized((*own,))
        return None

    def either(self, one: Sequence[Dim], other: Sequence[Dim], truth: Dim | None = None) -> tuple[Dim, ...]:
        """The first dims where the truth is 1, and the others where it is 0."""

        def dim(a: Dim, b: Dim) -> Dim:
            if self.under.is_equal(a, b):
                return a
            if truth is not None:
                return self.under.simplified(truth * a + (1 - truth) * b)
            return self.under.another(a, b) if cause_of(a, b) else self.under.symbol("data")

        return tuple(dim(a, b) for a, b in zip(one, other, strict=True))


def _is_as_declared(known: Known, type: Type | None) -> bool:
    if isinstance(known, list):
        return all(map(_is_as_declared, known, getattr(type, "elements", ())))
    if not known or not isinstance(type, DenseTensor):
        return True
    return all(declared in (-1, dim) for declared, dim in zip(type.dims, known.dims, strict=False))
