"""The side table: from a value to its dims, as expressions in the names of the inputs' dynamic dims."""

from collections.abc import Mapping
from functools import cached_property

from pirls.analysis.sizes.algebra import Dim, Symbol, is_named, sole_atom, symbols_of
from pirls.analysis.sizes.demands import Demand, number_of
from pirls.analysis.sizes.naming import letters_of, number_names
from pirls.analysis.sizes.reasoning import TINY, Clash, Reasoner
from pirls.analysis.sizes.regions import RegionWalker
from pirls.analysis.sizes.rules import SizeRule, merge_equal_symbols, size_rules
from pirls.analysis.sizes.sized import Sized
from pirls.analysis.sizes.spelling import as_python, spelled
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import role_of
from pirls.ir.operations import Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor, Dims


class Sizes:
    """It holds only while the program does not change."""

    def __init__(self, program: Program, table: OpTable, given: Mapping[Value, Dims] | None = None) -> None:
        """`given` has other dims for some inputs."""
        under, inputs, symbols = Reasoner(program.module), {}, []
        for value, type in _inputs(program, given or {}):
            dims = [dim if dim >= 0 else under.symbol("input", value.op) for dim in type.dims]
            inputs[value] = Sized(tuple(dims))
            for axis, (dim, letter) in enumerate(zip(dims, letters_of(type), strict=False)):
                if isinstance(symbol := sole_atom(dim), Symbol):
                    symbol.name, symbol.axis = letter, axis
                    symbols.append(symbol)
        self._walker, self._solver = RegionWalker(program, table, under, inputs), under.solver
        self._walker.walk(program.block)
        merge_equal_symbols(self._solver)
        self.inputs = [*inputs]
        self.symbols = [symbol for symbol in symbols if symbol not in self._solver.aliases]
        self.clashes: list[Clash] = under.clashes
        number_names(self.symbols)

    @cached_property
    def rules(self) -> list[SizeRule]:
        return size_rules(self._solver)

    @property
    def demands(self) -> list[Demand]:
        """The rules, for `fitting.py`."""
        return [rule.demand for rule in self._solver.rules]

    def dims_of(self, value: Value) -> tuple[Dim, ...] | None:
        """None for what is no dense tensor, or only stands in for one."""
        if not isinstance(best_type(value), DenseTensor):
            return None
        known = self._walker.made.get(value) or self._walker.known(value)
        if not isinstance(known, Sized) or known.is_placeholder:
            return None
        return tuple(map(self._solver.simplified, known.dims))

    def parts_of(self, value: Value) -> list[tuple[Dim, ...]]:
        """The dims of a vector's tensors."""
        known = self._walker.made.get(value)
        return (
            [tuple(map(self._solver.simplified, part.dims)) for part in known]
            if isinstance(known, list)
            else []
        )

    def numbers_of(self, value: Value) -> list[float] | None:
        """The elements of a small tensor, if they are the same at every size."""
        known = self._walker.made.get(value)
        contents = known.contents if isinstance(known, Sized) else None
        numbers = [each for each in contents or () if isinstance(each, int | float)]
        return numbers if contents and len(numbers) == len(contents) else None

    def spelled(self, dim: Dim) -> str:
        """Such as `⌈H/2⌉`, or `?`."""
        return spelled(self._solver.simplified(dim), self._solver.is_multiple)

    def plain(self, value: Value) -> list[int | str | None] | None:
        """For JSON: each dim is a number, a Python expression, or None."""
        dims = self.dims_of(value)
        if dims is None:
            return None
        return [dim if isinstance(dim, int) else as_python(dim) if is_named(dim) else None for dim in dims]

    def sides_of(self, clash: Clash) -> tuple[str, str]:
        """As the op meets them. Under the rules that follow, they may look equal."""
        left, _, right = clash.comparison.replaced(self._solver.aliases)
        return spelled(left, lambda *_: False), spelled(right, lambda *_: False)

    def symbols_in(self, clash: Clash) -> list[Symbol]:
        left, _, right = clash.comparison.replaced(self._solver.aliases)
        return sorted(symbols_of(left, right).intersection(self.symbols), key=number_of)

    def limit_of(self, clash: Clash) -> str:
        """For one that tiny sizes meet, such as `H can be at most 4`."""
        symbols = self.symbols_in(clash)
        own = [demand for demand in self.demands if demand.symbols == symbols and len(symbols) == 1]
        allowed = (size for size in range(TINY, 0, -1) if all(demand.holds(size) for demand in own))
        return f"{' or '.join(symbol.name for symbol in symbols)} can be at most {next(allowed, 1)}"


def _inputs(program: Program, given: Mapping[Value, Dims]) -> list[tuple[Value, DenseTensor]]:
    """Those of most dims come first, so that an image gets the plain names."""
    values = [op.results[0] for op in program.block.ops if role_of(op) == "input" and op.results]
    typed = [(value, type) for value in values if isinstance(type := best_type(value), DenseTensor)]
    typed = [(value, type._replace(dims=given.get(value, type.dims))) for value, type in typed]
    return sorted(typed, key=lambda pair: -len(pair[1].dims))
