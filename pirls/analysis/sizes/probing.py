"""The sizes of any other op, learned by calling its shape function with sample sizes.

A formula counts only if it fits at every sample, the least and the largest too.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from math import lcm, prod
from typing import Any, NamedTuple

from pirls.analysis.facts import Facts
from pirls.analysis.results import UNTOLD, results_of, with_dims
from pirls.analysis.shapes.tensors import UNKNOWN, Conflict, tensors_of
from pirls.analysis.sizes.algebra import Dim, Size, Symbol, maximum, minimum, product, size_of, with_symbols
from pirls.analysis.sizes.demands import Comparison
from pirls.analysis.sizes.step import Known, Ratio, Step
from pirls.base.caches import content_cache
from pirls.dialects.op_table import OpTable
from pirls.ir.operations import Operation
from pirls.ir.types import DenseTensor, Type, Vector

_SAMPLES = (
    (1009, 1013, 1019, 1021, 1031, 1033, 1039, 1049, 1051, 1061, 1063, 1069),
    (2111, 2099, 2089, 2087, 2083, 2081, 2069, 2063, 2053, 2039, 2029, 2027),
    (600, 720, 540, 660, 840, 780, 480, 960, 900, 420, 360, 300),
)
_LARGEST_UNIT = 64
_MOST_LISTED = 6
_VARIABLES = [Symbol(-1 - at, "data", Operation("")) for at in range(len(_SAMPLES[0]))]
Point = Mapping[Symbol, int]
Shape = tuple[Dim | None, ...] | None  # None where the shape function does not tell


class Learned(NamedTuple):
    demands: Sequence[Sequence[Comparison]]
    results: Sequence[Sequence[Shape]]  # for each result, its tensors


def probed(step: Step, facts: Facts, table: OpTable) -> list[list[Shape]] | None:
    """Makes the op's demands, and gives the dims of each result's tensors."""
    variables: dict[Dim, Symbol] = {}

    def marked(element: Any) -> Any:
        if not isinstance(element, Size):
            return None if isinstance(element, Ratio) else element
        return variables.setdefault(element, _VARIABLES[min(len(variables), len(_VARIABLES) - 1)])

    def pattern(known: Known) -> Any:
        if isinstance(known, list):
            return None, tuple(map(pattern, known))
        return known and (
            tuple(map(marked, known.dims)),
            known.contents and tuple(map(marked, known.contents)),
        )

    patterns = tuple(map(pattern, step.operands))
    if len(variables) >= len(_VARIABLES) or not (learned := _learn(facts, patterns, len(variables), table)):
        return None
    given = {symbol: dim for dim, symbol in variables.items()}
    for demand in learned.demands:
        alternatives = [each.replaced(given) for each in demand]
        if len(alternatives) == 1 and alternatives[0].relation == "==":
            step.under.equal(alternatives[0].left, alternatives[0].right)
        else:
            step.under.demand(*alternatives)
    return [
        [shape and tuple(dim and with_symbols(dim, given) for dim in shape) for shape in shapes]
        for shapes in learned.results
    ]


@content_cache(4096)
def _learn(facts: Facts, patterns: tuple[Any, ...], count: int, table: OpTable) -> Learned | None:
    return _Prober(facts, patterns, _VARIABLES[:count], table).learn()


class _Prober:
    def __init__(
        self, facts: Facts, patterns: Sequence[Any], variables: Sequence[Symbol], table: OpTable
    ) -> None:
        self._facts = facts._replace(results=tuple(with_dims(type, UNTOLD) for type in facts.results))
        self._patterns, self._variables, self._table = patterns, variables, table
        self._demands: list[list[Comparison]] = []
        self._choices: dict[Symbol, Dim] = {
            each: size_of(each) for each in variables
        }  # that meet the demands
        self._least = dict.fromkeys(variables, 1)
        self._units: dict[Symbol, int] = {}  # of those that must be multiples
        self._listed: dict[Symbol, list[int]] = {}  # the sizes that pass, of those that cannot be large
        self._complaint = ""  # of the last conflict

    def learn(self) -> Learned | None:
        if not self._passes(self._point(_SAMPLES[0])) or not self._passes(self._least):
            if not self._passes({}):
                return None
            self._find_demands()
        points = [self._point(sample) for sample in (*_SAMPLES, [*self._least.values()])]
        # A dim that is broadcast may be the 1 on either side.
        points += ({**points[0], each: 1} for each in self._variables if self._demands)
        points += ({**points[0], each: size} for each, sizes in self._listed.items() for size in sizes)
        runs = [(point, found) for point in points if (found := self._run(point)) is not None]
        if len(runs) < len(_SAMPLES) or len({tuple(map(len, found)) for _, found in runs}) > 1:
            return Learned(self._demands, [[] for _ in self._facts.results])
        points, results = [point for point, _ in runs], zip(*(found for _, found in runs), strict=True)
        fitted = [[self._shape(points, shapes) for shapes in zip(*each, strict=True)] for each in results]
        return Learned(self._demands, fitted)

    def _find_demands(self) -> None:
        for variable in self._variables:
            self._try_alone(variable)
        for variable in self._variables if self._listed else ():  # one that is settled may settle another
            if variable not in self._listed and not self._passes(
                {variable: self._point(_SAMPLES[0])[variable]}
            ):
                self._try_alone(variable)
        for pair in combinations([each for each in self._variables if each not in self._listed], 2):
            self._try_together(*pair)

    def _point(self, sample: Sequence[int]) -> Point:
        given = dict(zip(self._variables, sample, strict=False))
        return {each: _number(with_symbols(choice, given)) for each, choice in self._choices.items()}

    def _passes(self, point: Point) -> bool:
        settled = {each: sizes[0] for each, sizes in self._listed.items() if len(sizes) == 1}
        return self._run({**settled, **point}) is not None

    def _try_alone(self, variable: Symbol) -> None:
        """Finds the demands on one variable. The others are left unknown, which always passes."""
        size, large, small = size_of(variable), _SAMPLES[0][0], range(1, _LARGEST_UNIT + 1)

        def passes(n: int) -> bool:
            return self._passes({variable: n})

        if passes(large):
            least = self._least[variable] = (
                1 if passes(1) else 1 + bisect_left(range(1, large), True, key=passes)
            )
            if least > 1 and not any(map(passes, small[: least - 1])):
                self._demands.append([Comparison(size, ">=", least)])
            return
        # The shape function's complaint names the size that it wants.
        numbers = {*small, *_leaves(self._patterns), *map(int, re.findall(r"\d+", self._complaint))}
        passing = sorted(n for n in numbers if type(n) is int and n > 0 and passes(n))
        if unit := next((n for n in passing if n > 1 and passes(n * large)), None):
            self._demands.append([Comparison(size, "%", unit)])
            self._choices[variable], self._units[variable] = size * unit, unit
        elif passing:
            self._choices[variable], self._listed[variable] = passing[-1], passing
            if passes(passing[-1] + 1):
                return
            if (
                len(passing) > 1
                and passing[:_LARGEST_UNIT] == [*small[: len(passing)]]
                and passes(passing[-1] - 1)
            ):
                self._demands.append([Comparison(passing[-1], ">=", size)])
            elif len(passing) <= _MOST_LISTED and (passing[-1] in small or not passes(passing[-1] - 1)):
                self._demands.append([Comparison(size, "==", n) for n in passing[::-1]])

    def _try_together(self, one: Symbol, other: Symbol) -> None:
        unit = lcm(self._units.get(one, 1), self._units.get(other, 1))
        small, large = (unit * size for size in _SAMPLES[0][:2])
        if self._choices[one] == self._choices[other] or not self._passes({one: small, other: small}):
            return
        orders = (one, other), (other, one)
        unequal = [order for order in orders if self._passes({order[0]: large, order[1]: small})]
        if len(unequal) == 2:
            return
        old, new = self._choices[other], self._choices[one]
        self._choices = {each: new if choice == old else choice for each, choice in self._choices.items()}
        multiples = [order for order in orders if self._passes({order[0]: small * 2, order[1]: small})]
        if unequal:
            self._demands.append([Comparison(size_of(a), ">=", size_of(b)) for a, b in unequal])
        elif multiples:
            self._demands.append([Comparison(size_of(a), "%", size_of(b)) for a, b in multiples])
        else:
            ones = [each for each in (one, other) if self._passes({one: small, other: small, each: 1})]
            alternatives = [Comparison(size_of(each), "==", 1) for each in ones]
            self._demands.append([Comparison(size_of(one), "==", size_of(other)), *alternatives])

    def _run(self, point: Point) -> list[list[tuple[int, ...]]] | None:
        """The results' dims, or None for a conflict. A variable that the point lacks is unknown."""

        def typed(type: Type | None, pattern: Any) -> Any:
            if isinstance(type, Vector) and pattern:
                return Vector(tuple(map(typed, type.elements, pattern[1])))
            if not isinstance(type, DenseTensor) or not pattern:
                return type
            return type._replace(
                dims=tuple(point.get(dim, UNKNOWN) if isinstance(dim, Symbol) else dim for dim in pattern[0])
            )

        def constant(pattern: Any) -> Any:
            if not pattern or not pattern[1] or len(pattern[0] or ()) > 1:
                return None
            dims, contents = pattern
            if dims is None:
                return tuple(part[1] and constant(((), part[1])) for part in contents)
            numbers = tuple(point.get(each) if isinstance(each, Symbol) else each for each in contents)
            return numbers if dims else numbers[0]

        operands = tuple(map(typed, self._facts.operands, self._patterns))
        facts = self._facts._replace(operands=operands, constants=tuple(map(constant, self._patterns)))
        try:
            results = results_of(facts, self._table)
        except Conflict as conflict:
            self._complaint = str(conflict)
            return None
        return [[getattr(each, "dims", UNTOLD) for each in tensors_of(type)] for type in results]

    def _shape(self, points: Sequence[Point], shapes: Sequence[tuple[int, ...]]) -> Shape:
        if UNTOLD in shapes or len({*map(len, shapes)}) > 1:
            return None
        return tuple(self._formula(points, column) for column in zip(*shapes, strict=True))

    def _formula(self, points: Sequence[Point], sizes: Sequence[int]) -> Dim | None:
        if min(sizes) < 0:
            return None
        pairs = [*zip(points, sizes, strict=True)]
        guesses = _guesses(self._variables, points, sizes)
        return next((each for each in guesses if all(with_symbols(each, p) == n for p, n in pairs)), None)


def _guesses(variables: Sequence[Symbol], points: Sequence[Point], sizes: Sequence[int]) -> Iterator[Dim]:
    """Formulas that fit the first samples."""
    first, second, size = points[0], points[1], sizes[0]
    yield size
    yield from (size_of(each) for each in variables if first[each] == size)
    for count in range(1, min(len(variables), 4) + 1):
        for chosen in combinations(variables, count):
            dims = [*map(size_of, chosen)]
            share = Fraction(size, prod(map(first.__getitem__, chosen)))
            if share.denominator <= _LARGEST_UNIT:
                yield product(dims) * share.numerator // share.denominator
            yield sum(dims) + size - sum(map(first.__getitem__, chosen))
            yield from (maximum(*dims), minimum(*dims), minimum(*dims, size))
    for each in variables:
        if first[each] != second[each]:
            slope = Fraction(size - sizes[1], first[each] - second[each]).limit_denominator(8)
            scaled = size_of(each) * slope.numerator // slope.denominator
            yield scaled + size - with_symbols(scaled, first)


def _number(dim: Dim) -> int:
    assert isinstance(dim, int)
    return dim


def _leaves(pattern: Any) -> Iterator[Any]:
    for each in pattern:
        yield from _leaves(each) if isinstance(each, tuple) else (each,)
