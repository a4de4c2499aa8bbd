"""Chooses sizes for the inputs' dynamic dims, by the rules of the models that are to run."""

from collections.abc import Collection, Iterator, Sequence

from pirls.analysis.sizes.algebra import Symbol, size_of
from pirls.analysis.sizes.demands import Comparison, Demand
from pirls.analysis.sizes.fitting import fitting
from pirls.analysis.sizes.given import broken_rules, symbols_by_place
from pirls.analysis.sizes.table import Sizes
from pirls.dialects.op_table import table_of
from pirls.dialects.roles import given_name, role_of
from pirls.lint.rules.sizes import check_sizes
from pirls.runner.other_formats import Types
from pirls.runner.subject import Say, Subject

Place = tuple[str, int]  # an input's name, and an axis

# What the second size adds to the batch, to a last side and to any other dim. An image best becomes oblong
# and odd, since that changes its padding. The later ones are for a limit that no shape tells. None halves.
_GROWTHS = ((1, 65, 33), (1, 64, 32), (1, 32, 32), (1, None, None), (0, 65, 33), (0, 32, 32), (1, 0, 0))


class Sizing:
    """The size rules of the subjects together. The first names the dims, and a `.pdmodel` has no rules."""

    def __init__(self, subjects: Sequence[Subject], declared: Types) -> None:
        self._sizes = {subject: _sizes(subject, declared) for subject in subjects if subject.model}
        self._symbols: dict[Place, Symbol] = {}
        self._demands: list[Demand] = []
        self._shared: list[Demand] = []  # those of the other models
        for at, sizes in enumerate(self._sizes.values()):
            own = {(given_name(v.op), axis): each for (v, axis), each in symbols_by_place(sizes).items()}
            own = {place: each for place, each in own.items() if place[0] in declared}
            if not at:
                self._symbols, self._demands = own, sizes.demands
                continue
            pairs = [(each, size_of(self._symbols[p])) for p, each in own.items() if p in self._symbols]
            same = dict(pairs)
            self._shared += (Demand([Comparison(same[each], "==", dim)]) for each, dim in pairs)
            known = (demand for demand in sizes.demands if same.keys() >= {*demand.symbols})
            self._shared += (Demand(each.replaced(same) for each in d.alternatives) for d in known)

    def tell_faults(self, types: Types, say: Say) -> None:
        for subject, sizes in self._sizes.items():
            for problem in check_sizes(sizes):
                line, column = subject.places.position(problem.op)
                say(f"{subject.path}:{line}:{column}: {problem.message}")
            shapes = {v: types[name].dims for v in sizes.inputs if (name := given_name(v.op)) in types}
            for rule in broken_rules(sizes, shapes):
                say(f"these sizes do not fit {subject.path}: {rule}")

    def fitted(self, wanted: Types, given: Collection[Place], others: Sequence[Demand] = ()) -> Types:
        """The nearest sizes that obey the rules, or else those wanted. It meets what `others` it can."""
        places = {place: symbol for place, symbol in self._symbols.items() if place not in given}
        fixed = {
            each: wanted[name].dims[at] for (name, at), each in self._symbols.items() if (name, at) in given
        }
        near: dict[Symbol, int] = {}
        for (name, axis), symbol in places.items():
            near.setdefault(symbol, wanted[name].dims[axis])
        demands = [each for each in self._demands if {*near, *fixed} >= {*each.symbols}]
        found = fitting(demands, near, fixed)
        ordinary = [Demand([Comparison(size_of(s), ">=", min(size // 2, 16))]) for s, size in near.items()]
        for wish in (*self._shared, *ordinary, *map(_without_broadcasting, demands), *others):
            if found and found.keys() >= {*wish.symbols}:
                better = found if wish.holds_at(found) else fitting([*demands, wish], near, fixed)
                demands, found = ([*demands, wish], better) if better else (demands, found)
        chosen = {place: (found or near | fixed)[symbol] for place, symbol in places.items()}
        return {
            name: type._replace(dims=tuple(chosen.get((name, at), n) for at, n in enumerate(type.dims)))
            for name, type in wanted.items()
        }

    def resized(self, first: Types, free: Collection[Place], given: Collection[Place]) -> Iterator[Types]:
        """Sizes in which the `free` dims differ where the rules allow, the most awkward first."""
        for batch, last, other in _GROWTHS:
            wanted, differing, odd = {**first}, [], []
            for name, axis in free:
                dims, growth = [*wanted[name].dims], last if axis == 3 else other if axis else batch
                old = dims[axis]
                dims[axis] = max(old // 2, 1) if growth is None else old + growth
                wanted[name] = wanted[name]._replace(dims=tuple(dims))
                if dims[axis] != old and (symbol := self._symbols.get((name, axis))):
                    size = size_of(symbol)
                    differing.append(
                        Demand([Comparison(size, ">=", old + 1), Comparison(old - 1, ">=", size)])
                    )
                    odd += [Demand([Comparison(size + 1, "%", 2)])] * (dims[axis] % 2)
            yield self.fitted(wanted, given, [*differing, *odd])


def _sizes(subject: Subject, declared: Types) -> Sizes:
    inputs = {op.results[0]: given_name(op) for op in subject.program.block.ops if role_of(op) == "input"}
    dims = {value: declared[name].dims for value, name in inputs.items() if name in declared}
    return Sizes(subject.program, table_of(subject.program), dims)


def _without_broadcasting(demand: Demand) -> Demand:
    """Dims that may be broadcast are mostly meant to be equal."""
    meant = demand.alternatives[0]
    ones = [Comparison(side, "==", 1) for side in (meant.left, meant.right)]
    return Demand([meant, *(each for each in demand.alternatives[1:] if each not in ones)])
