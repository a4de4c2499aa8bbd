"""The rules that need a whole program: what is unused, names that are given twice, and the fetches."""

from bisect import insort
from collections.abc import Iterator

from pirls.analysis.liveness import holds_weight, is_removable
from pirls.base.wording import shortened
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import FETCH, NAMED_OPS
from pirls.ir.operations import Operation
from pirls.ir.problems import Part, Problem
from pirls.ir.program import Program
from pirls.lint.rule import Rule
from pirls.lint.rules.certainty import contradicts
from pirls.lint.rules.fetches import check_fetches


def _input(value: int, name: str) -> str:
    attributes = f'dtype:float32,name:"{name}",place:Place(cpu),shape:[2]'
    return f'(%{value}) = "pd_op.data" () {{{attributes}}} : () -> tensor<2xf32>\n'


def _output(value: int) -> str:
    return f'() = "builtin.shadow_output" (%{value}) {{output_name:"out"}} : (tensor<2xf32>) ->'


_X, _Y = _input(0, "x"), _input(1, "y")
_RELU = '(%1) = "pd_op.relu" (%0) {} : (tensor<2xf32>) -> tensor<2xf32>\n'
_WEIGHT = '(%1) = "builtin.parameter" () {parameter_name:"w"} : () -> tensor<2xf32>\n'
_SUM = '(%2) = "pd_op.add" (%0, %1) {} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>\n'
_NEEDS_OUTPUT = " A program with no output op is not judged, since its caller may fetch any value."

DEAD_OP = Rule(
    "dead-op",
    "hint",
    "Nothing uses an op's results, and it has no other effect. Only the last op of a dead chain is marked."
    + _NEEDS_OUTPUT,
    failing=_X + _RELU + _output(0),
    passing=_X + _RELU + _output(1),
)
UNUSED_INPUT = Rule(
    "unused-input",
    "hint",
    "Nothing reads an input." + _NEEDS_OUTPUT,
    failing=_X + _Y + _output(0),
    passing=_X + _Y + _SUM + _output(2),
)
UNUSED_PARAMETER = Rule(
    "unused-parameter",
    "hint",
    "Nothing reads a parameter. `pirls edit --prune` drops it with its weights." + _NEEDS_OUTPUT,
    failing=_X + _WEIGHT + _output(0),
    passing=_X + _WEIGHT + _SUM + _output(2),
)
DUPLICATE_NAME = Rule(
    "duplicate-name",
    "warning",
    "Two inputs, two outputs or two parameters have the same name. Paddle binds them by name, so they "
    "share one tensor. It is an error if two inputs or two parameters then need different types, "
    "or if a model fetches two values under one name. "
    "An output may have the name of a parameter.",
    failing=_X + _input(1, "x") + _SUM + _output(2),
    passing=_X + _Y + _SUM + _output(2),
)
UNUSED_RULES = frozenset(rule.name for rule in (DEAD_OP, UNUSED_INPUT, UNUSED_PARAMETER))

_Key = tuple[str, str]  # an op's name, and the name that it gives


class Usage:
    """Gathers, op by op, what is unused or named twice, and whether the fetches are sound."""

    def __init__(self, program: Program, table: OpTable, is_model: bool) -> None:
        self._program = program
        self._is_model = is_model  # and not one dump among several
        self._of_fetches: list[Problem] | None = []  # None: a fetch has changed
        self._table = table
        self._outputs: set[Operation] = set()
        self._unused: dict[Operation, Problem] = {}
        self._namesakes: dict[_Key, list[Operation]] = {}  # each list in source order
        self._repeated: dict[_Key, None] = {}
        self._edited = False  # until then, ops are noted in source order

    def note(self, op: Operation) -> None:
        """Takes in an op that is new, or whose uses changed."""
        role = NAMED_OPS[op.name][0] if op.name in NAMED_OPS else ""
        if role == "output":
            self._outputs.add(op)
            self._touch(op)
        elif op.results and not op.results[0].uses and (problem := self._if_unused(op, role)):
            self._unused[op] = problem
        if role and op.block is self._program.block and (key := _key(op)):
            namesakes = self._namesakes.setdefault(key, [])
            if namesakes and self._edited:
                insort(namesakes, op, key=op.block.ops.index)
            else:
                namesakes.append(op)
            if len(namesakes) > 1:
                self._repeated[key] = None

    def forget(self, op: Operation) -> None:
        """Drops an op that is gone, or is about to be noted again. It may never have been noted."""
        self._edited = True
        self._outputs.discard(op)
        self._touch(op)
        self._unused.pop(op, None)
        if (key := _key(op)) and op in (namesakes := self._namesakes.get(key, [])):
            namesakes.remove(op)
            if len(namesakes) < 2:
                self._repeated.pop(key, None)
            if not namesakes:
                del self._namesakes[key]

    def problems(self) -> Iterator[Problem]:
        if self._outputs and not self._program.fragment:
            yield from self._unused.values()
        for key in self._repeated:
            first, *others = self._namesakes[key]
            yield from (_duplicate(key, first, op, self._is_model) for op in others)
        if self._of_fetches is None:
            self._of_fetches = [*check_fetches(self._program)]
        yield from self._of_fetches

    def _touch(self, op: Operation) -> None:
        if op.name == FETCH and self._is_model:
            self._of_fetches = None

    def _if_unused(self, op: Operation, role: str) -> Problem | None:
        if op.broken or any(value.uses for value in op.results):
            return None
        key = _key(op)
        label = f'"{shortened(key[1])}"' if key else op.results[0].label
        if role == "input":
            return UNUSED_INPUT.at(op, f"input {label} is never used", Part("result", 0))
        if holds_weight(op):
            return UNUSED_PARAMETER.at(op, f"parameter {label} is never used", Part("result", 0))
        # An op that nobody declared may do anything.
        if is_removable(op, self._table) and all(self._table.signature(o.name) for o in (op, *op.walk())):
            subject = f"{label} is never" if len(op.results) == 1 else "none of the results is"
            return DEAD_OP.at(op, f"{subject} used, so `{op.name}` has no effect")
        return None


def _duplicate(key: _Key, first: Operation, op: Operation, is_model: bool) -> Problem:
    role, attribute = NAMED_OPS[key[0]]
    message = f'an earlier {role} is also named "{shortened(key[1])}"'
    problem = DUPLICATE_NAME.at(op, message, Part("attribute", attribute))
    if is_model and op.name == FETCH and [*first.operands] != [*op.operands]:
        message += ", so the predictor returns one tensor for both; rename one of them"
        return problem._replace(severity="error", message=message)
    for earlier, value in zip(first.results, op.results, strict=False):
        if role != "output" and contradicts(earlier.type, value.type):
            message += f", and one tensor cannot be both {earlier.type} and {value.type}"
            return problem._replace(severity="error", message=message)
    return problem


def _key(op: Operation) -> _Key | None:
    name = op.attributes.get(NAMED_OPS[op.name][1]) if op.name in NAMED_OPS and not op.broken else None
    return (op.name, name.value) if name and name.kind == "str" and name.value else None
