"""The stacks that carry values from a forward pass to its backward pass."""

from collections.abc import Iterable, Iterator

from pirls.base.wording import counted
from pirls.ir.operations import Operation, Unresolved
from pirls.ir.problems import Part, Problem
from pirls.lint.rule import Rule
from pirls.lint.rules.certainty import contradicts, is_known, operand_types

_STACK = """\
(%stack_0, %inlet_0, %outlet_0) = "cf.stack_create" () {} : () -> cf.stack, cf.inlet, cf.outlet
(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>
() = "cf.tuple_push" (%inlet_0, %0) {} : (cf.inlet, tensor<2xf32>) ->
(%1) = "cf.tuple_pop" (%outlet_0) {} : (cf.outlet) -> """

STACK_MISMATCH = Rule(
    "stack-mismatch",
    "error",
    "A stack is used at the wrong end, or a `cf.tuple_pop` does not give what the `cf.tuple_push` put in. "
    "It is a warning if nothing is pushed at all.",
    failing=_STACK + "tensor<2xi64>",
    passing=_STACK + "tensor<2xf32>",
)
_CREATE, _PUSH, _POP = "cf.stack_create", "cf.tuple_push", "cf.tuple_pop"
_ENDS = {_PUSH: "inlet", _POP: "outlet", "cf.has_elements": "stack"}
STACK_OPS = frozenset({_CREATE, *_ENDS})


def pops_affected_by(ops: Iterable[Operation]) -> list[Operation]:
    """The pops whose stack, or whose push, is among these ops."""
    ends = [
        value
        for op in ops
        if op.name in (_CREATE, _PUSH)
        for stack in ([op] if op.name == _CREATE else [v.op for v in op.operands[:1] if v])
        for value in stack.results
    ]
    return [user for value in ends for user in value.uses if user.name == _POP]


def check_stack(op: Operation) -> Iterator[Problem]:
    if op.name == _CREATE:
        kinds = [value.type.kind for value in op.results if value.type and is_known(value.type)]
        if len(kinds) == len(op.results) and kinds != ["stack", "inlet", "outlet"]:
            yield STACK_MISMATCH.at(op, "stack_create gives cf.stack, cf.inlet, cf.outlet")
        return
    name, end, types = op.name.partition(".")[2], _ENDS[op.name], operand_types(op)
    if not types:
        yield STACK_MISMATCH.at(op, f"{name} needs a cf.{end}")
    elif types[0] and is_known(types[0]) and types[0].kind not in (end, "null"):
        yield STACK_MISMATCH.at(op, f"{name} takes a cf.{end}, not {types[0]}", Part("operand", 0))
    elif op.name == _POP:
        yield from _against_push(op)


def _against_push(pop: Operation) -> Iterator[Problem]:
    outlet = pop.operands[0]
    if not outlet or isinstance(outlet, Unresolved):
        return
    stack = outlet.op
    if stack.name != _CREATE or stack.broken or len(stack.results) != 3 or stack.results[2] is not outlet:
        return
    inlet = stack.results[1]
    if not inlet.uses:
        problem = STACK_MISMATCH.at(pop, f"nothing is pushed into {inlet.label}", Part("operand", 0))
        yield problem._replace(severity="warning")
        return
    push = inlet.uses[0]
    if len(inlet.uses) > 1 or push.name != _PUSH or push.broken or push.operands[0] is not inlet:
        return
    pushed = operand_types(push)[1:]
    if len(pushed) != len(pop.results):
        message = f"{inlet.label} is pushed {counted(len(pushed), 'value')}, but this pops {len(pop.results)}"
        yield STACK_MISMATCH.at(pop, message, Part("results"))
        return
    for index, (type, value) in enumerate(zip(pushed, pop.results, strict=True)):
        if contradicts(type, value.type):
            message = f"{value.label} is pushed as {type}, but popped as {value.type}"
            yield STACK_MISMATCH.at(pop, message, Part("result_type", index))
            return
