"""Branches, loops and tensor arrays. `writing.py` lists what each block reads and writes outside itself."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pirls.dialects.roles import PARAMETER
from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.model import LegacyBlock, Variable
from pirls.formats.pdmodel.ops.constants import emit_filled
from pirls.formats.written import Unfaithful
from pirls.ir.operations import Block, Operation, Value
from pirls.ir.types import DenseTensor

# No optimizer turns these into a view of their input.
_COMPUTING = ("less_than", "greater_than", "equal", "matmul_v2", "tanh", "sigmoid", "arg_max")


@contextmanager
def _sub_block(lowering: Lowering) -> Iterator[int]:
    parent = lowering.block
    lowering.block = LegacyBlock(len(lowering.blocks), parent.index)
    lowering.blocks.append(lowering.block)
    try:
        yield lowering.block.index
    finally:
        lowering.block = parent


@contextmanager
def repeated(lowering: Lowering, condition: Variable) -> Iterator[None]:
    """What is emitted meanwhile runs for as long as the condition holds."""
    with _sub_block(lowering) as index:
        yield
    scopes = lowering.new("float32", (), kind="scopes")
    lowering.emit("while", Condition=condition, StepScopes=scopes, sub_block=index, is_test=True)


def _yielded(lowering: Lowering, block: Block) -> list[Variable]:
    lowering.lower_ops(block)
    return [_handed_on(lowering, value) for value in block.ops[-1].operands] if block.ops else []


def _handed_on(lowering: Lowering, value: Value | None) -> Variable:
    """What only a branch or a loop sets starts as a `full`, declared with the type that it will have."""
    variables = lowering.variables(value)
    if value is None or len(variables) != 1:
        raise Unfaithful("hands on what is no tensor")
    type, attributes = value.type, value.op.attributes
    if value.op.name != "pd_op.full" or not isinstance(type, DenseTensor):
        return variables[0]
    if (shape := attributes["shape"].plain()) == type.dims:
        return variables[0]
    dims = shape if lowering.conventions.resizes_placeholders else [abs(dim) for dim in type.dims]
    placeholder = lowering.new(variables[0].dtype, dims)
    emit_filled(lowering, placeholder, attributes["value"].plain())
    return placeholder


def assign(lowering: Lowering, sources: Sequence[Variable], targets: Sequence[Variable]) -> None:
    """Sets all targets at once, since a source may be another's target."""
    pairs = [pair for pair in zip(sources, targets, strict=True) if pair[0] is not pair[1]]
    if any("array" in (source.kind, target.kind) for source, target in pairs):
        raise Unfaithful("puts one tensor array in the place of another")
    copies = {source: lowering.new(source.dtype, source.dims) for source, _ in pairs if source in targets}
    for source, target in (*copies.items(), *((copies.get(s, s), t) for s, t in pairs)):
        lowering.emit("assign", X=source, Out=target)


@lowers("cf.yield")
def end_of_region(lowering: Lowering, op: Operation) -> None:
    """The op that holds the region reads its operands."""


@lowers("if")
def branches(lowering: Lowering, op: Operation) -> None:
    condition = lowering.variable(op.operands[0])
    opposite = lowering.apply("logical_not", "bool", condition.dims, X=condition)
    if not lowering.conventions.finds_parameters_in_branches and op.block is lowering.program.block:
        _name_parameters(lowering, op)
    sides = []
    for region, when in zip(op.regions, (condition, opposite), strict=True):
        outs = [lowering.new_like(result.type) for result in op.results]
        with _sub_block(lowering) as index:
            yielded = [variable for block in region.blocks for variable in _yielded(lowering, block)]
            outs = [given if given.kind == "array" else out for given, out in zip(yielded, outs, strict=True)]
            assign(lowering, yielded, outs)
        scope = lowering.new("float32", (), kind="scopes")
        lowering.emit("conditional_block", Cond=when, Scope=scope, sub_block=index, is_scalar_condition=True)
        sides.append(outs)
    mask = lowering.cast(condition, "int32")
    for result, if_true, if_false in zip(op.results, *sides, strict=True):
        if if_true is if_false:
            lowering.bind(result, [if_true])
        elif if_true.kind == "array":
            raise Unfaithful("chooses between two tensor arrays")
        else:
            lowering.emit("select_input", X=[if_false, if_true], Mask=mask, Out=result)


def _name_parameters(lowering: Lowering, op: Operation) -> None:
    """Makes each parameter that a branch reads the result of an op."""
    read = (value for inner in op.walk() for value in inner.operands if value and value.op.name == PARAMETER)
    for value in dict.fromkeys(read):
        if (stored := lowering.variable(value)).is_parameter:
            lowering.bind(value, [lowering.apply("assign", stored.dtype, stored.dims, X=stored)])


@lowers("while")
def loop(lowering: Lowering, op: Operation) -> None:
    [body] = op.regions[0].blocks
    starts = [_handed_on(lowering, value) for value in op.operands]
    carried = [lowering.new("bool", starts[0].dims)]
    for start, argument, result in zip(starts[1:], body.arguments, op.results, strict=True):
        carried.append(start if start.kind == "array" else lowering.new_like(argument.type))
        lowering.bind(argument, carried[-1:])
        lowering.bind(result, carried[-1:])
    assign(lowering, starts, carried)
    with repeated(lowering, carried[0]):
        yielded = _yielded(lowering, body)
        if not lowering.conventions.sets_loop_variables_at_once:
            yielded = [_apart(lowering, *pair, carried) for pair in zip(yielded, carried, strict=True)]
        assign(lowering, yielded, carried)


def _apart(lowering: Lowering, source: Variable, target: Variable, carried: Sequence[Variable]) -> Variable:
    """The source, or a copy if it may have the very memory of another of the loop's variables."""
    origins = {source}
    for op in reversed(lowering.block.ops):
        if op.type not in _COMPUTING and any(origins.intersection(slot) for slot in op.outputs.values()):
            origins.update(op.inputs.get("X", ()), op.inputs.get("Input", ()))
    if not origins.intersection(carried) - {target}:
        return source
    type = "logical_or" if source.dtype == "bool" else "elementwise_max"
    return lowering.apply(type, source.dtype, source.dims, X=source, Y=source)


@lowers("share_data share_data_")
def shared(lowering: Lowering, op: Operation) -> None:
    lowering.bind(op.results[0], lowering.variables(op.operands[0]))


@lowers("create_array")
def create_array(lowering: Lowering, op: Operation) -> None:
    if op.block is not lowering.program.block:
        raise Unfaithful("is in a region, where the legacy format would not empty the array each time")
    array = lowering.variable(op.results[0])
    if not lowering.conventions.empties_arrays:
        empty = lowering.new_like(op.results[0].type)
        # Nothing writes it, so only this op tells a runtime that it is an array.
        lowering.apply("lod_array_length", "int64", [1], X=empty)
        lowering.emit("assign", X=empty, Out=array)


@lowers("array_write_")
def array_write(lowering: Lowering, op: Operation) -> None:
    array, x, index = op.operands
    lowering.bind(op.results[0], lowering.variables(array))
    lowering.emit("write_to_array", X=x, I=index, Out=array)


@lowers("array_read")
def array_read(lowering: Lowering, op: Operation) -> None:
    lowering.emit("read_from_array", X=op.operands[0], I=op.operands[1], Out=op.results[0])


@lowers("array_length")
def array_length(lowering: Lowering, op: Operation) -> None:
    lowering.emit("lod_array_length", X=op.operands[0], Out=op.results[0])


@lowers("array_to_tensor")
def array_to_tensor(lowering: Lowering, op: Operation) -> None:
    (out, index), given = op.results, {name: op.plain(name) for name in ("axis", "use_stack")}
    lowering.emit("tensor_array_to_tensor", X=op.operands[0], Out=out, OutIndex=index, **given)
