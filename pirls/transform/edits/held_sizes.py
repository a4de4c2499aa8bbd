"""Finds the sizes that reshapes and tables hold as constants, in a model that was exported for one size.

It walks the model with a name for each dim that is to change. At a reshape it pairs the operand's dims with
the result's, at the old sizes. That gives the expression for which each constant stands, and the walk goes on
with that.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pirls.analysis.sizes.algebra import (
    Dim,
    Symbol,
    exactly_divided,
    is_named,
    product,
    size_of,
    symbols_of,
    terms_of,
    with_symbols,
)
from pirls.analysis.sizes.demands import Comparison
from pirls.analysis.sizes.reasoning import Reasoner
from pirls.analysis.sizes.regions import RegionWalker
from pirls.analysis.sizes.step import Sized, as_dim
from pirls.dialects.op_table import OpTable
from pirls.ir.operations import Operation, Value
from pirls.ir.program import Program
from pirls.ir.types import Dims

_SCRAMBLED = "the elements would be scrambled"


class Hold(NamedTuple):
    """The op does what it did only if the comparison holds, or if an excuse says that it does not run."""

    op: Operation
    comparison: Comparison
    excuses: tuple[Comparison, ...]
    harm: str


class HeldSizes(RegionWalker):
    def __init__(
        self, program: Program, table: OpTable, old: Mapping[Value, Dims], new: Mapping[Value, Dims]
    ) -> None:
        """`old` has the dims of all inputs, and `new` those of some."""
        self._thawing = under = _Thawing(program.module)
        self.places: dict[Symbol, tuple[Value, int]] = {}
        self._factors: dict[Dim, Sequence[Dim]] = {}  # of a merged dim, in their order in memory
        inputs = {}
        for value, dims in old.items():
            named: list[Dim] = [*dims]
            for axis, size in enumerate(dims):
                if size < 0 or size != new.get(value, dims)[axis]:
                    named[axis] = under.symbol("input", value.op)
                    [symbol] = symbols_of(named[axis])
                    self.places[symbol] = value, axis
                    under.old[symbol] = size if size >= 0 else size_of(symbol)
            inputs[value] = Sized(tuple(named))
        self._batches = {size_of(s) for s, (_, axis) in self.places.items() if not axis and under.old[s] == 1}
        super().__init__(program, table, under, inputs)
        self.walk(program.block)
        self.holds = [hold for hold in under.holds if hold.op in self._live]

    def visit(self, op: Operation) -> None:
        operands = [*map(self.known, op.operands[:2])]
        super().visit(op)
        if op.name.removesuffix("_") not in ("pd_op.reshape", "pd_op.flatten"):
            return
        if not operands or not isinstance(x := operands[0], Sized):
            return
        if not isinstance(result := self.known(op.results[0]), Sized):
            return
        parts = operands[-1] if isinstance(operands[-1], list) else operands[1:]
        shape = [as_dim(n) for part in parts if isinstance(part, Sized) for n in part.contents or [None]]
        shape = shape if len(shape) == len(result.dims) else [None] * len(result.dims)
        dims = self._thawed(x.dims, result.dims, shape)
        self.set(op.results[0], result if dims == result.dims else Sized(dims))

    def _thawed(self, old: Sequence[Dim], new: Sequence[Dim], shape: Sequence[Dim | None]) -> tuple[Dim, ...]:
        """The result's dims take the operand's factors from both ends, and a -1 gets the rest."""
        factors = [factor for dim in old for factor in self._factors.get(dim, [dim])]
        dims, open_axes = [*new], [*range(len(new))]
        if (
            shape[:1] == [1] and -1 in shape[1:] and factors[1:]
        ):  # a batch of 1 may be anywhere, as it adds nothing
            factors.sort(key=lambda factor: factor not in self._batches)
        for end in (-1, 0):
            while open_axes and shape[axis := open_axes[end]] != -1:
                if self._thawing.was(new[axis]) == 1 and len(factors) == 1 and -1 in shape:
                    open_axes.pop(end)  # the last factor is the -1's
                    continue
                if not (taken := self._taken(factors, new[axis], end)):
                    break
                if isinstance(size := shape[axis], int) and size > 0:
                    dims[axis] = self._merged(taken)
                    self._thawing.hold(Comparison(dims[axis], "==", size), _SCRAMBLED)
                else:
                    self._merged(taken)
                open_axes.pop(end)
        if len(open_axes) == 1 and shape[open_axes[0]] == -1:
            [rest] = open_axes
            dims[rest], axes = self._merged(factors), slice(1, None) if rest == 0 else slice(1)
            spill = Comparison(product(dims[axes]), "==", product(new[axes]))
            if spill.left != spill.right:
                self._thawing.hold(spill, "its -1 would mix the batch with other dims")
        return tuple(dims)

    def _taken(self, factors: list[Dim], size: Dim, end: int) -> list[Dim]:
        """Takes from one end the factors that made up the size. Nothing if none did."""
        was = self._thawing.was
        if was(size) == 1:
            return [factors.pop(end) if factors and was(factors[end]) == 1 else 1]
        taken: list[Dim] = []
        rest = [*factors]
        while exactly_divided(was(product(taken)), was(size)) is None:
            if not rest:
                return []
            taken.append(rest.pop(end))
        if was(product(taken)) != was(size):  # it splits the last, or else cuts across them all
            part = exactly_divided(was(size), was(product(taken[:-1])))
            if part is None or not isinstance(size, int):
                whole, part, taken = product(taken), size, []
            else:
                whole = taken.pop()
            self._thawing.hold(Comparison(whole, "%", part), _SCRAMBLED)
            rest.insert(len(rest) if end else 0, whole // part)
            taken.append(part)
        factors[:] = rest
        return taken[::-1] if end else taken

    def _merged(self, factors: Sequence[Dim]) -> Dim:
        dim, factors = product(factors), [factor for factor in factors if factor != 1]
        if len(factors) > 1 and not isinstance(dim, int):
            self._factors[dim] = factors
        return dim


class _Thawing(Reasoner):
    """A reasoner that gathers holds, not rules. Of two equal dims it keeps the one that changes."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self.old: dict[Symbol, Dim] = {}
        self.holds: list[Hold] = []

    def hold(self, comparison: Comparison, harm: str) -> None:
        left, _, right = comparison
        if is_named(left) and is_named(right) and self.was(left) != left:
            excuses = tuple(each for each in self._excuses if each and is_named(each.difference))
            self.holds.append(Hold(self.op, comparison, excuses, harm))

    def was(self, dim: Dim) -> Dim:
        return with_symbols(dim, self.old)

    def demand(self, *alternatives: Comparison) -> None:
        pass

    def equal(self, one: Dim, other: Dim) -> Dim:
        return max(one, other, key=lambda dim: (is_named(dim), self.was(dim) != dim))

    def _broadcast(self, one: Dim, other: Dim) -> Dim:
        for dim, length in ((one, other), (other, one)):
            if (
                isinstance(length, int) and self.was(dim) == length > 1
            ):  # such as anchors, for a flattened image
                for side in (size_of(atom) for atoms in terms_of(dim) if atoms[1:] for atom in atoms):
                    self.hold(
                        Comparison(side, "==", self.was(side)), "one of them is laid out for the old sides"
                    )
        return max(self.equal(one, other), one, other, key=lambda dim: (self.was(dim) != 1, dim != 1))
