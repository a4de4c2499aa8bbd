"""The words in which a target says what values it takes. The tests draw each domain's samples."""

from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

from pirls.formats.form import Form
from pirls.formats.written import Unfaithful
from pirls.targets.rewriting import Rewrite

F32, FLOATS, INTS, BOOL = "float32", "float32 float64", "int32 int64", "bool"
SET_SHAPES = "setting the input shapes and simplifying may settle that"
Test = Callable[[Form], object]


class Domain(NamedTuple):
    """The values of an attribute, or the contents of an operand. A list is judged element by element."""

    words: str
    holds: Callable[[Any], bool]
    samples: tuple[Any, ...] = ()  # its extremes; none where only the op's shapes decide what is valid
    may_be_computed: bool = False
    may_be_absent: bool = False

    def admits(self, given: Any) -> bool:
        if given is None:
            return self.may_be_absent
        elements = given if isinstance(given, tuple) else (given,)
        inside = (self.may_be_computed if each is None else self.holds(each) for each in elements)
        return self.holds is not _never and all(inside)

    def refusal(self, form: Form, name: str) -> Unfaithful | None:
        """Why the op's part of this name is not in the domain."""
        if self.admits(form[name]):
            return None
        elements, operand = form.elements(name), form.operand(name)
        fault, cure = f"has the `{name}` {elements[0] if len(elements) == 1 else [*elements]}", self.words
        if form[name] is None or self.holds is _never:
            fault = f"has {'no' if form[name] is None else 'a'} `{name}`"
        elif None in elements and not self.may_be_computed:
            # The analysis follows no number that is infinite, or too large for its dtype.
            literal = operand.op.plain("value") if operand and operand.op.name == "pd_op.full" else 0
            if abs(literal) < 2**63:
                return Unfaithful(f"has a computed `{name}`", name, SET_SHAPES)
            fault, cure = f"has the `{name}` {literal:g}", "finite, and smaller than its dtype's largest"
        return Unfaithful(fault, name, f"`{name}` must be {cure}")


def _never(_: object) -> bool:
    return False


def one_of(*values: Any) -> Domain:
    return Domain(" or ".join(map(str, values)), values.__contains__, values)


def between(low: float, high: float, *samples: float) -> Domain:
    """`samples` stand in for an end that is infinite."""
    ends = {f"at least {low:g}": low, f"at most {high:g}": high}
    words = " and ".join(word for word, end in ends.items() if abs(end) != inf) or "a number"
    return Domain(
        words, lambda value: low <= value <= high, (*(e for e in ends.values() if abs(e) != inf), *samples)
    )


def or_computed(domain: Domain) -> Domain:
    return domain._replace(may_be_computed=True)


KNOWN = Domain("a constant", lambda _: True)
PRESENT = or_computed(KNOWN._replace(words="given"))
ANY = PRESENT._replace(may_be_absent=True)
ABSENT = Domain("left out", _never, may_be_absent=True)
FLAG = one_of(False, True)
AXIS = between(-inf, inf, 0, -1, 1)
NUMBER = between(-inf, inf, -3.5, 0.0, 0.25, 100.0)
POSITIVE = Domain("above 0", lambda value: value > 0, (0.125, 1.0, 30.0))
SIZE = between(1, inf, 2, 5)
COUNT = between(0, inf, 1, 3)


class Condition(NamedTuple):
    """What a target demands of several parts of an op at once."""

    argument: str  # the attribute or the operand to blame
    fault: str  # follows the op's name
    holds: Test
    rewrite: Rewrite | None = None  # in place of the op's usual one
    cure: str = ""
    is_cured_unseen: bool = False  # its rewrite gives the same op again, and only a record can tell
