"""Regions, their terminators, and the conditions that choose among them."""

from collections.abc import Iterable, Iterator
from textwrap import indent

from pirls.base.wording import counted
from pirls.ir.operations import Block, Operation
from pirls.ir.problems import Part, Problem, Retype
from pirls.ir.types import NULL_TYPE, Vector
from pirls.lint.rule import Rule
from pirls.lint.rules.certainty import contradicts, dense, is_known, operand_types
from pirls.lint.rules.result_types import RESULT_TYPE_MISMATCH
from pirls.lint.rules.stacks import STACK_OPS, check_stack

_INPUTS = """\
(%0) = "pd_op.data" () {dtype:bool,name:"c",place:Place(cpu),shape:[]} : () -> tensor<b>
(%1) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[]} : () -> tensor<f32>
"""
_YIELD_X = '() = "cf.yield" (%1) {} : (tensor<f32>) ->\n'
_LOOP = (
    _INPUTS + '(%2) = "pd_op.while" (cond=%0, inputs=%1) {\n^%arg_0\n'
    '    () = "cf.yield" (%0, %arg_0) {} : (tensor<b>, tensor<f32>) ->\n}'
)


def _branches(condition: str = "%0", otherwise: str = _YIELD_X) -> str:
    head = f'(%2) = "pd_op.if" ({condition}) {{}} -> tensor<f32>'
    return f"{_INPUTS}{head} {{\n    {_YIELD_X}}} else {{\n{indent(otherwise, '    ')}}}"


BAD_TERMINATOR = Rule(
    "bad-terminator",
    "error",
    "A region does not end with `cf.yield`, or goes on after it. "
    "An op without results needs none, unless it is a `while`.",
    failing=_branches(otherwise=""),
    passing=_branches(),
)
BAD_CONDITION = Rule(
    "bad-condition",
    "error",
    "The condition of an `if` or `while` is not a tensor of booleans. "
    "It is a warning if the tensor does not hold exactly one.",
    failing=_branches("%1"),
    passing=_branches(),
)
YIELD_MISMATCH = Rule(
    "yield-mismatch",
    "error",
    "A `cf.yield` does not give the results of the op that holds it. In a `while` it gives the next "
    "condition, and then each loop value. A loop value that becomes another tensor is a warning: "
    "Paddle writes such loops, though the types after them are then wrong.",
    failing=_branches(otherwise='() = "cf.yield" (%0) {} : (tensor<b>) ->\n'),
    passing=_branches(),
)
REGION_MISMATCH = Rule(
    "region-mismatch",
    "error",
    "An op does not have the regions that it needs. An `if` has two and a `while` has one, each of one "
    "block. A `while` has one block argument and one result for each of its inputs.",
    failing=_LOOP.replace("^%arg_0", "^%arg_0, %arg_1"),
    passing=_LOOP,
)

_IF, _WHILE, _YIELD = "pd_op.if", "pd_op.while", "cf.yield"
_GROUPS = ("cinn_op.group", "cinn_op.fusion", "builtin.group", "pd_op.cuda_graph")
_REGIONS = {_IF: 2, _WHILE: 1, "pd_op.pylayer": 1, **dict.fromkeys(_GROUPS, 1)}
# A Python number, or a variable that a loop sets first, enters the loop as one of these, of any type.
PLACEHOLDER_OPS = ("pd_op.full", "onednn_op.full")


def check_regions(op: Operation) -> Iterable[Problem]:
    """Checks regions and stacks. An op answers for its yields, so a change to one must check it again."""
    if op.name in _REGIONS:
        # Paddle's generic print of one op leaves its region out.
        return () if op.name in _GROUPS and not op.regions else _holder(op)
    if op.name in STACK_OPS:
        return check_stack(op)
    if op.name == _YIELD and op.block and op.block.ops[-1] is not op:
        return [BAD_TERMINATOR.at(op, "`cf.yield` must be the last op of its region")]
    return ()


def _holder(op: Operation) -> Iterator[Problem]:
    name, wanted = op.name.partition(".")[2], _REGIONS[op.name]
    if len(op.regions) != wanted:
        yield REGION_MISMATCH.at(op, f"`{name}` has {counted(wanted, 'region')}, not {len(op.regions)}")
    elif any(len(region.blocks) > 1 for region in op.regions):
        yield REGION_MISMATCH.at(op, f"a region of `{name}` has only one block")
    else:
        blocks = [region.blocks[0] if region.blocks else Block(op) for region in op.regions]
        yield from _loop(op, blocks[0]) if op.name == _WHILE else _branching(op, blocks)


def _condition(op: Operation) -> Iterator[Problem]:
    """Checks the condition of an `if`, a `while`, or the yield of a `while`."""
    type, part = operand_types(op)[0], Part("operand", 0)
    tensor = dense(type)
    if tensor and tensor.dtype.kind == "bool":
        if any(dim >= 0 and dim != 1 for dim in tensor.dims):
            problem = BAD_CONDITION.at(op, f"a condition holds one boolean, but this is {type}", part)
            yield problem._replace(severity="warning")
    # An `if` that was translated from Paddle 2 may test a vector of tensors.
    elif is_known(type) and not (op.name == _IF and isinstance(type, Vector)):
        found = "the null value" if type is NULL_TYPE else type
        yield BAD_CONDITION.at(op, f"a condition is a tensor of booleans, not {found}", part)


def _terminator(block: Block) -> Operation | None:
    last = block.ops[-1] if block.ops else None
    return last if last and last.name == _YIELD and not last.broken else None


def _missing_terminator(block: Block, region: str) -> Iterator[Problem]:
    last = block.ops[-1] if block.ops else None
    # A yield that is mistyped, or not last, has been reported on its own line.
    mistyped = last and (last.broken or (last.name.startswith("cf.") and last.name not in STACK_OPS))
    if not mistyped and not any(op.name == _YIELD for op in block.ops):
        yield BAD_TERMINATOR.at(block.op, f"{region} must end with `cf.yield`")


def _branching(op: Operation, blocks: list[Block]) -> Iterator[Problem]:
    name = op.name.partition(".")[2]
    if op.name == _IF and len(op.operands) != 1:
        yield BAD_CONDITION.at(op, f"`if` takes 1 condition, not {len(op.operands)}", Part("operands"))
    elif op.name == _IF:
        yield from _condition(op)
    ends = []
    for block, region in zip(blocks, (f"the body of `{name}`", "the `else` region"), strict=False):
        if not (end := _terminator(block)):
            yield from _missing_terminator(block, region) if op.results else ()
        elif len(end.operands) != len(op.results):
            message = (
                f"`{name}` has {counted(len(op.results), 'result')}, but this yields {len(end.operands)}"
            )
            yield YIELD_MISMATCH.at(end, message, Part("operands"))
        else:
            ends.append(end)
    for index, (result, *types) in enumerate(zip(op.results, *map(operand_types, ends), strict=True)):
        wrong = [(end, type) for end, type in zip(ends, types, strict=True) if contradicts(type, result.type)]
        if len(wrong) == len(blocks) and len(set(types)) == 1:
            message = f"`{name}` yields {types[0]}, not {result.type}"
            yield RESULT_TYPE_MISMATCH.at(op, message, Part("result_type", index), Retype(types[0]))
            return
        for end, type in wrong:
            message = f"this yields {type} for {result.label}, which is {result.type}"
            yield YIELD_MISMATCH.at(end, message, Part("operand", index))


def _loop(op: Operation, body: Block) -> Iterator[Problem]:
    if not op.operands:
        yield BAD_CONDITION.at(op, "`while` needs a condition", Part("operands"))
        return
    yield from _condition(op)
    count = len(op.operands) - 1
    arguments = [argument for argument in body.arguments if argument.keyword is None]
    for values, noun in ((op.results, "result"), (arguments, "block argument")):
        if len(values) != count:
            message = f"`while` has {counted(count, 'input')}, but {counted(len(values), noun)}"
            yield REGION_MISMATCH.at(op, message)
            return
    if not (end := _terminator(body)):
        yield from _missing_terminator(body, "the body of `while`")
    elif len(end.operands) != count + 1:
        wanted = f"a condition and {counted(count, 'loop value')}"
        message = f"`while` needs {wanted}, but this yields {counted(len(end.operands), 'value')}"
        yield YIELD_MISMATCH.at(end, message, Part("operands"))
    else:
        yield from _condition(end)
        yield from _loop_values(op, end)


def _loop_values(op: Operation, end: Operation) -> Iterator[Problem]:
    carried = zip(op.results, op.operands[1:], operand_types(end)[1:], strict=True)
    for index, (result, start, type) in enumerate(carried, 1):
        if contradicts(type, result.type) and not (start and start.op.name in PLACEHOLDER_OPS):
            message = f"this yields {type} for {result.label}, which is {result.type}"
            problem = YIELD_MISMATCH.at(end, message, Part("operand", index))
            yield problem._replace(severity="warning") if dense(type) and dense(result.type) else problem
