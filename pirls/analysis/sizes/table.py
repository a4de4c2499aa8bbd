"""The side table: from a value to its dims, as expressions in the names of the inputs' dynamic dims."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from pirls.analysis.sizes.algebra import Dim, Symbol, is_named, sole_atom, symbols_of
from pirls.analysis.sizes.demands import Demand, number_of
from pirls.analysis.sizes.reasoning import TINY, Clash, Reasoner
from pirls.analysis.sizes.regions import RegionWalker
from pirls.analysis.sizes.rules import SizeRule, merge_equal_symbols, size_rules
from pirls.analysis.sizes.spelling import as_python, spelled
from pirls.analysis.sizes.step import Sized
from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import is_kernel, original_name, unplaced
from pirls.dialects.registry import DTYPE_NAMES
from pirls.dialects.roles import role_of
from pirls.ir.cloning import Blueprint, Clone
from pirls.ir.operations import Operation, Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor, Dims

_MOST_COLOURS = 4


class _Unlowered(Clone):
    """A lowered program as the plain ops and types that its kernels stand for."""

    def __init__(self, original: Program) -> None:
        super().__init__(original)
        for value in self.values.values():
            value.type = unplaced(value.type)

    def blueprint(self, original: Operation) -> Blueprint:
        return super().blueprint(original)._replace(name=original_name(original))


class Sizes:
    """The sizes of one program. They hold only while it does not change."""

    def __init__(self, program: Program, table: OpTable, given: Mapping[Value, Dims] | None = None) -> None:
        """`given` has other dims for some inputs."""
        clone = _Unlowered(program) if any(map(is_kernel, program.block.ops)) else None
        self._copies = clone.values if clone else {}
        under, inputs, symbols = Reasoner(program.module, clone.origins if clone else None), {}, []
        for value, type in _inputs(program, given or {}):
            dims = [dim if dim >= 0 else under.symbol("input", value.op) for dim in type.dims]
            inputs[value] = Sized(tuple(dims))
            for axis, (dim, letter) in enumerate(zip(dims, _letters_of(type), strict=False)):
                if isinstance(symbol := sole_atom(dim), Symbol):
                    symbol.name, symbol.axis = letter, axis
                    symbols.append(symbol)
        walked = clone.program if clone else program
        starts = {self._walked(value): known for value, known in inputs.items()}
        self._walker, self._solver = RegionWalker(walked, table, under, starts), under.solver
        self._walker.walk(walked.block)
        merge_equal_symbols(self._solver)
        self.inputs = [*inputs]
        self.symbols = [symbol for symbol in symbols if symbol not in self._solver.aliases]
        self.clashes: list[Clash] = under.clashes
        _number_names(self.symbols)

    def _walked(self, value: Value) -> Value:
        return self._copies.get(value, value)

    @cached_property
    def rules(self) -> list[SizeRule]:
        return size_rules(self._solver)

    @property
    def demands(self) -> list[Demand]:
        """The rules, as `fitting` takes them."""
        return [rule.demand for rule in self._solver.rules]

    def dims_of(self, value: Value) -> tuple[Dim, ...] | None:
        """None for what is no dense tensor, or only stands in for one."""
        value = self._walked(value)
        if not isinstance(best_type(value), DenseTensor):
            return None
        known = self._walker.made.get(value) or self._walker.known(value)
        if not isinstance(known, Sized) or known.is_placeholder:
            return None
        return tuple(map(self._solver.simplified, known.dims))

    def parts_of(self, value: Value) -> list[tuple[Dim, ...]]:
        """The dims of a vector's tensors."""
        known = self._walker.made.get(self._walked(value))
        return (
            [tuple(map(self._solver.simplified, part.dims)) for part in known]
            if isinstance(known, list)
            else []
        )

    def numbers_of(self, value: Value) -> list[float] | None:
        """The elements of a small tensor, if they are the same at every size."""
        known = self._walker.made.get(self._walked(value))
        contents = known.contents if isinstance(known, Sized) else None
        numbers = [each for each in contents or () if isinstance(each, int | float)]
        return numbers if contents and len(numbers) == len(contents) else None

    def spelled(self, dim: Dim) -> str:
        """The dim for people, such as `⌈H/2⌉` or `?`."""
        return spelled(self._solver.simplified(dim), self._solver.is_multiple)

    def plain(self, value: Value) -> list[int | str | None] | None:
        """For JSON: each dim is a number, a Python expression, or None."""
        dims = self.dims_of(value)
        if dims is None:
            return None
        return [dim if isinstance(dim, int) else as_python(dim) if is_named(dim) else None for dim in dims]

    def sides_of(self, clash: Clash) -> tuple[str, str]:
        """The two sizes that clash, as the op meets them. Under later rules they may look equal."""
        left, _, right = clash.comparison.replaced(self._solver.aliases)
        return spelled(left), spelled(right)

    def symbols_in(self, clash: Clash) -> list[Symbol]:
        left, _, right = clash.comparison.replaced(self._solver.aliases)
        return sorted(symbols_of(left, right).intersection(self.symbols), key=number_of)

    def limit_of(self, clash: Clash) -> str:
        """The limit that a clash sets if tiny sizes meet it, such as `H can be at most 4`."""
        symbols = self.symbols_in(clash)
        own = [demand for demand in self.demands if demand.symbols == symbols and len(symbols) == 1]
        allowed = (size for size in range(TINY, 0, -1) if all(demand.holds(size) for demand in own))
        return f"{' or '.join(symbol.name for symbol in symbols)} can be at most {next(allowed, 1)}"


def _inputs(program: Program, given: Mapping[Value, Dims]) -> list[tuple[Value, DenseTensor]]:
    """The inputs with the most dims come first, so that an image gets the plain names."""
    values = [op.results[0] for op in program.block.ops if role_of(op) == "input" and op.results]
    typed = [(value, type) for value in values if isinstance(type := unplaced(best_type(value)), DenseTensor)]
    typed = [(value, type._replace(dims=given.get(value, type.dims))) for value, type in typed]
    return sorted(typed, key=lambda pair: -len(pair[1].dims))


def _letters_of(type: DenseTensor) -> str:
    """A letter for each dim, by what such a tensor usually is."""
    dims, is_float = type.dims, "float" in DTYPE_NAMES.get(type.dtype, "")
    match len(dims):
        case 1:
            return "N" if is_float else "T"
        case 2:
            return "ND" if is_float else "NT"
        case 3:
            return "NCT" if dims[1] > 0 else "NTD"
        case 4 | 5:
            sides, colours = "DHW"[5 - len(dims) :], range(1, _MOST_COLOURS + 1)
            is_last = dims[1] not in colours and (
                dims[-1] in colours or (dims[1] < 0 < dims[-1] and dims[-2] < 0)
            )
            return f"N{sides}C" if is_last else f"NC{sides}"
    return "N" + "D" * len(dims)


def _number_names(symbols: Iterable[Symbol]) -> None:
    """A letter's second use is such as `N2`."""
    uses: Counter[str] = Counter()
    for symbol in symbols:
        uses[symbol.name] += 1
        symbol.name += str(uses[symbol.name]) * (uses[symbol.name] > 1)
