"""What Paddle's predictor demands of a program's `fetch` ops."""

from collections.abc import Iterator

from pirls.base.wording import shortened
from pirls.dialects.roles import FETCH, INPUT_OPS
from pirls.ir.operations import Operation, Unresolved, Value
from pirls.ir.problems import Part, Problem
from pirls.ir.program import Program
from pirls.lint.examples import RELU
from pirls.lint.rule import Rule

_TWO_OUTPUTS = f"""{RELU}
(%2) = "pd_op.tanh" (%1) {{}} : (tensor<2xf32>) -> tensor<2xf32>
(%3) = "pd_op.fetch" (%1) {{col:0,name:"a"}} : (tensor<2xf32>) -> tensor<2xf32>
(%4) = "pd_op.fetch" (%2) {{col:1,name:"b"}} : (tensor<2xf32>) -> tensor<2xf32>"""

BAD_FETCH = Rule(
    "bad-fetch",
    "error",
    "Paddle's predictor would lose an output, or fail on a `fetch`. Each `col` must be 0 or more, and above "
    "those before it; gaps are fine. Only an input may be fetched under two names, and nothing may use the "
    "result of a `fetch`. A log of several programs is not judged, since `Executor` adds fetches of its own.",
    failing=_TWO_OUTPUTS.replace("col:1", "col:0"),
    passing=_TWO_OUTPUTS,
)


def check_fetches(program: Program) -> Iterator[Problem]:
    highest = -1
    names: dict[Value, str] = {}
    for op in program.block.ops:
        if op.name != FETCH or op.broken:
            continue
        column = op.attributes.get("col")
        if column and column.kind == "i32":
            yield from _column(op, column.value, highest)
            highest = max(highest, column.value)
        yield from _repetition(op, names)
        for result in op.results[:1]:
            if result.uses:
                message = f"Paddle fails when {result.label}, a fetch's result, is used; use its operand"
                yield BAD_FETCH.at(op, message, Part("result", 0))


def _column(op: Operation, column: int, highest: int) -> Iterator[Problem]:
    part = Part("attribute", "col")
    if column < 0:
        yield BAD_FETCH.at(op, f"`col` must be 0 or more, not {column}", part)
    elif column <= highest:
        message = (
            f"the predictor silently drops this output, since an earlier fetch has `col` {highest}; "
            "columns must ascend in the order of the ops"
        )
        yield BAD_FETCH.at(op, message, part)


def _repetition(op: Operation, names: dict[Value, str]) -> Iterator[Problem]:
    """Reports a value fetched under a second name. The predictor renames it, so the first is lost."""
    name, value = op.attributes.get("name"), op.operands[0] if op.operands else None
    if not (name and name.kind == "str" and value) or isinstance(value, Unresolved):
        return
    earlier = names.setdefault(value, name.value)
    if earlier != name.value and value.op.name not in INPUT_OPS:
        message = (
            f'{value.label} is already fetched, so the predictor fails with "The variable named '
            f'{shortened(earlier)} is not found"; fetch a `pd_op.assign` of it'
        )
        yield BAD_FETCH.at(op, message, Part("operand", 0))
