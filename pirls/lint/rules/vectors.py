"""`combine`, `split` and `slice` against the vectors that they make and take apart."""

from collections.abc import Iterator

from pirls.analysis.facts import Facts
from pirls.base.wording import counted, shortened
from pirls.ir.problems import Part, Retype
from pirls.ir.types import Type, Vector
from pirls.lint.rule import FactProblem, Rule
from pirls.lint.rules.certainty import contradicts, is_known
from pirls.lint.rules.result_types import RESULT_TYPE_MISMATCH

_SLICE = """\
(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>
(%1) = "builtin.combine" (%0) {} : (tensor<2xf32>) -> vec[tensor<2xf32>]
(%2) = "builtin.slice" (%1) {index:0} : (vec[tensor<2xf32>]) -> tensor<2xf32>"""

VECTOR_MISMATCH = Rule(
    "vector-mismatch",
    "error",
    "A `combine`, `split` or `slice` does not fit its vector. `combine` gives one vector, `split` gives "
    "each element of one, and `slice` gives the element at `index`.",
    failing=_SLICE.replace("index:0", "index:1"),
    passing=_SLICE,
)


def check_vectors(facts: Facts) -> Iterator[FactProblem]:
    name = facts.name.partition(".")[2]
    if name == "combine":
        if all(map(is_known, facts.operands)):
            yield from _stale(facts, name, (Vector(tuple(filter(None, facts.operands))),))
    elif isinstance(vector := facts.operands[0], Vector):
        yield from (_split if name == "split" else _slice)(facts, vector.elements)
    elif is_known(vector):
        yield VECTOR_MISMATCH.problem(f"{name} takes a vector, not {vector}", Part("operand", 0))


def _split(facts: Facts, elements: tuple[Type, ...]) -> Iterator[FactProblem]:
    if len(elements) == len(facts.results):
        yield from _stale(facts, "split", elements)
    else:
        given = counted(len(elements), "result")
        message = f"split of a vector of {len(elements)} gives {given}, not {len(facts.results)}"
        yield VECTOR_MISMATCH.problem(message, Part("results"))


def _slice(facts: Facts, elements: tuple[Type, ...]) -> Iterator[FactProblem]:
    index = facts.attributes["index"]
    if 0 <= index.value < len(elements):
        yield from _stale(facts, f"slice at index {index.value}", (elements[index.value],))
    else:
        message = f"index {index.value} is outside a vector of {counted(len(elements), 'element')}"
        yield VECTOR_MISMATCH.problem(message, Part("attribute", "index"))


def _stale(facts: Facts, subject: str, given: tuple[Type, ...]) -> Iterator[FactProblem]:
    for index, (declared, actual) in enumerate(zip(facts.results, given, strict=True)):
        if declared and contradicts(declared, actual):
            message = f"{subject} gives {_difference(actual, declared)}"
            yield RESULT_TYPE_MISMATCH.problem(message, Part("result_type", index), Retype(actual))
            return  # the other results have the same cause


def _difference(actual: Type, declared: Type) -> str:
    if not (isinstance(actual, Vector) and isinstance(declared, Vector)):
        return f"{shortened(str(actual), 100)}, not {shortened(str(declared), 100)}"
    for index, pair in enumerate(zip(actual.elements, declared.elements, strict=False)):
        if contradicts(*pair):
            return f"{pair[0]} as element {index}, not {pair[1]}"
    return f"a vector of {counted(len(actual.elements), 'element')}, not {len(declared.elements)}"
