"""Says why a model cannot take some input shapes, and finds nearby ones that it can."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile

from pirls.analysis.constants import spell_constant
from pirls.analysis.shapes.tensors import UNKNOWN, spell_dims, tensors_of
from pirls.analysis.sizes.algebra import Dim, Symbol, symbols_of
from pirls.analysis.sizes.demands import Demand
from pirls.analysis.sizes.fitting import fitting, nearest
from pirls.analysis.sizes.given import broken_rules, symbols_by_place
from pirls.analysis.sizes.table import Sizes
from pirls.analysis.values import Values
from pirls.base.wording import shortened
from pirls.dialects.roles import given_name, named_value, role_of
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import Problem
from pirls.ir.types import DenseTensor, Dims
from pirls.lint.rules.result_types import SHAPE_CONFLICT
from pirls.transform.editor import Editor
from pirls.transform.edits.held_sizes import HeldSizes, Hold

Labels = Mapping[Value, str]  # what messages call values, in place of their own labels
_LONGEST_STRIDE = 32
_USUAL_SIZE = 64


class Resizing:
    """A change of some inputs' shapes, which is not yet made."""

    def __init__(
        self, editor: Editor, given: Mapping[Value, DenseTensor], before: Values, labels: Labels
    ) -> None:
        self._program, self._table, self._before, self._labels = editor.program, editor.table, before, labels
        inputs = filter(None, map(named_value, editor.named("input").values()))
        self._old = {v: type.dims for v in inputs if isinstance(type := before.type_of(v), DenseTensor)}
        self._given, self._new = given, self._old | {value: type.dims for value, type in given.items()}
        self._was_static = any(0 <= a != b for v in given for a, b in self._pairs(v))

    def conflict(self, after: Values, sizes: Sizes) -> Problem | None:
        """The first conflict that the program did not have before, since later ones mostly follow from it."""
        causes = {clash.op: "it cannot run" for clash in sizes.clashes if not clash.is_met_by_tiny}
        for clash in Sizes(self._program, self._table).clashes if causes else ():
            if not clash.is_met_by_tiny:
                causes.pop(clash.op, None)
        broken = [*filter(self._is_broken, self._held.holds)] if self._was_static else []
        causes |= {hold.op: hold.harm for hold in broken}
        causes |= {op: str(each) for op, each in after.conflicts.items()}
        op = min(causes.keys() - self._before.conflicts.keys(), key=position_of, default=None)
        if op is None:
            return None
        shown = [spell_dims(dims) for dims in self._data_dims(op, after)]
        subject = op.name.partition(".")[2] + (f" of {' and '.join(shown[:4])}" if shown else "")
        clauses = [f"with {self._spelled(self._new)}, {subject}: {causes[op]}"]
        if constant := self._tying_constant(op, broken):
            clauses.append(f"{self._described(constant)} ties the model to its old size")
        else:
            clauses += broken_rules(self._loose, self._new)[:1]
        if working := [*dict.fromkeys(map(self._spelled, self._nearest_shapes(broken)))]:
            clauses.append(f"a nearby shape that works is {' or '.join(working)}")
        return Problem(SHAPE_CONFLICT.name, "error", "; ".join(clauses), op)

    def _pairs(self, value: Value) -> Iterator[tuple[int, int]]:
        return zip(self._old[value], self._new[value], strict=True)

    @cached_property
    def _held(self) -> HeldSizes:
        return HeldSizes(self._program, self._table, self._old, self._new)

    @cached_property
    def _loose(self) -> Sizes:
        """The sizes, with a name for each dim that changes."""
        dims = {v: tuple(a if a == b else UNKNOWN for a, b in self._pairs(v)) for v in self._given}
        return Sizes(self._program, self._table, dims)

    def _is_broken(self, hold: Hold) -> bool:
        """A dim may become dynamic if it is only split, since many sizes work then."""
        sizes = {each: self._new[value][axis] for each, (value, axis) in self._held.places.items()}
        demand = self._demand(hold, {each: size for each, size in sizes.items() if size >= 0})
        return not demand.is_met and (hold.comparison.relation == "==" or not demand.symbols)

    def _demand(self, hold: Hold, given: Mapping[Symbol, Dim]) -> Demand:
        return Demand(each.replaced(given) for each in (hold.comparison, *hold.excuses))

    def _nearest_shapes(self, broken: Sequence[Hold]) -> Iterator[Mapping[Value, Dims]]:
        """Smaller and larger shapes that work. A dim that a constant holds gets its old size back."""
        symbols, demands = symbols_by_place(self._loose), self._loose.demands
        if self._was_static:
            same = {s: (self._loose.dims_of(v) or ())[axis] for s, (v, axis) in self._held.places.items()}
            demands += (self._demand(hold, same) for hold in self._held.holds)
        pinned = (hold.comparison.left for hold in broken if hold.comparison.relation == "==")
        held = {
            (v, axis)
            for v, axis in map(self._held.places.__getitem__, symbols_of(*pinned))
            if self._old[v][axis] > 0
        }
        wanted = {symbols[v, axis]: self._old[v][axis] for v, axis in symbols if (v, axis) in held}
        for (value, axis), symbol in sorted(symbols.items(), key=lambda p: self._new[p[0][0]][p[0][1]] < 0):
            choices = self._new[value][axis], self._old[value][axis], _USUAL_SIZE if axis else 1
            wanted.setdefault(symbol, next(size for size in choices if size > 0))
        old = {symbol: size for (v, axis), symbol in symbols.items() if (size := self._old[v][axis]) > 0}
        if any(not clash.is_met_by_tiny for clash in self._loose.clashes):
            return
        found = fitting(demands, wanted, {}) or fitting(demands, wanted, old)
        for sizes in _either_side(demands, wanted, found) if found else ():
            shapes = {
                value: tuple(
                    sizes[symbols[value, axis]]
                    if (value, axis) in symbols and (size >= 0 or (value, axis) in held)
                    else size
                    for axis, size in enumerate(dims)
                )
                for value, dims in self._new.items()
            }
            if shapes != self._new:
                yield shapes

    def _spelled(self, shapes: Mapping[Value, Dims]) -> str:
        return " ".join(f"{shortened(given_name(v.op))}={','.join(map(str, shapes[v]))}" for v in self._given)

    def _data_dims(self, op: Operation, values: Values) -> list[Dims]:
        signature = self._table.signature(op.name)
        ports = zip(signature.operands if signature else (), op.operands, strict=False)
        return [dims for port, value in ports if not port.constant for dims in _dims(value, values)]

    def _tying_constant(self, op: Operation, broken: Sequence[Hold]) -> Value | None:
        """The shape of the first reshape that holds an old size, or a parameter that was made for one."""
        reshape = next((hold.op for hold in broken if "reshape" in hold.op.name), None)
        if reshape and position_of(reshape) <= position_of(op):
            return reshape.operands[1]
        parameters = (value for value in op.operands if value and role_of(value.op) == "parameter")
        return next(parameters, None) if self._was_static else None

    def _described(self, value: Value) -> str:
        shape = " and ".join(map(spell_dims, _dims(value, self._before)))
        if role_of(value.op) == "parameter":
            return f'the parameter "{shortened(given_name(value.op))}" ({shape})'
        constant = self._before.constant_of(value)
        shown = f"of {shape}" if constant is None else spell_constant(constant, 40)
        return f"the constant {shown} ({self._labels.get(value, value.label)}, from `{value.op.name}`)"


def _dims(value: Value | None, values: Values) -> list[Dims]:
    return [type.dims for type in tensors_of(values.type_of(value)) if isinstance(type, DenseTensor)]


def _either_side(
    demands: Sequence[Demand], wanted: Mapping[Symbol, int], found: Mapping[Symbol, int]
) -> Iterator[dict[Symbol, int]]:
    """Each size of `found` that is not as wanted, moved to below that, and then to above it."""
    for side in (0, 1):
        sizes = {**found}
        for symbol in (each for each in wanted if found[each] != wanted[each]):
            sizes[symbol] = nearest(demands, symbol, {**sizes, symbol: wanted[symbol]})[side] or found[symbol]
            sizes[symbol] = _unpadded(demands, symbol, sizes)
        yield sizes


def _unpadded(demands: Sequence[Demand], symbol: Symbol, sizes: Mapping[Symbol, int]) -> int:
    """Strides round, so 125 to 128 may all work. Only the roundest of those is neither padded nor cropped."""

    def fits(size: int) -> bool:
        return size > 0 and all(demand.holds_at({**sizes, symbol: size}) for demand in demands)

    size, reach = sizes[symbol], _LONGEST_STRIDE + 1
    run = [*takewhile(fits, range(size, size + reach)), *takewhile(fits, range(size - 1, size - reach, -1))]
    roundest = max(run, key=lambda each: each & -each, default=size)
    return roundest if len(run) <= min(roundest & -roundest, _LONGEST_STRIDE) else size
