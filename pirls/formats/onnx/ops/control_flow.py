"""Branches, loops, and the lists of tensors that they fill."""

from collections.abc import Sequence

from pirls.dialects.registry import dtype_name
from pirls.formats.onnx.graph import DTYPES, Extent, Graph, Tensor
from pirls.formats.onnx.lowering import Lowered, Lowering, TensorList, lowers
from pirls.formats.tensors import dtype_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import TensorArray


def _is_list(value: Value | None) -> bool:
    return bool(value and isinstance(value.type, TensorArray))


def _list(g: Lowering, value: Value | None) -> TensorList:
    assert value
    return g.lists[value]


def _written(g: Lowering, op: Operation) -> list[TensorList]:
    """The lists from outside that the op's regions may change."""
    reached = (
        value
        for each in (op, *op.walk())
        if each.name in ("pd_op.while", "pd_op.array_write_")
        for value in each.operands
    )
    return [*dict.fromkeys(g.lists[value] for value in reached if value in g.lists)]


def _handed(g: Lowering, given: Sequence[Value | None], taken: Sequence[Value]) -> list[Tensor]:
    pairs = zip(given, taken, strict=True)
    return [_list(g, old).now if _is_list(new) else g.cast(g[old], dtype_of(new)) for old, new in pairs]


def _as_results(
    g: Lowering, type: str, like: Sequence[Tensor], *inputs: Tensor | None, **graphs: Graph
) -> list[Tensor]:
    results = g.several(type, [each.dtype for each in like], *inputs, **graphs)
    for result, each in zip(results, like, strict=True):
        result.is_list = each.is_list
    return results


@lowers("if")
def branch(g: Lowering, op: Operation) -> Lowered:
    before, graphs = {each: each.now for each in _written(g, op)}, []
    for block in op.blocks():
        with g.subgraph() as graph:
            g.lower(block)
            given = _handed(g, block.ops[-1].operands, op.results) if op.results else []
            graph.outputs = [*given, *(each.now for each in before)]
        graphs.append(graph)
        for each, sequence in before.items():
            each.now = sequence
    truth = g.scalar(op.operands[0], "bool")
    results = _as_results(g, "If", graphs[0].outputs, truth, then_branch=graphs[0], else_branch=graphs[1])
    for each, sequence in zip(before, results[len(op.results) :], strict=True):
        each.now = sequence
    g.lists |= {
        value: TensorList(result)
        for value, result in zip(op.results, results, strict=False)
        if result.is_list
    }
    return tuple(results)


@lowers("while")
def loop(g: Lowering, op: Operation) -> Lowered:
    [body], [end], lists = op.blocks(), op.yields(), _written(g, op)
    variables = [at for at, value in enumerate(op.results) if not _is_list(value)]
    for start, argument, result in zip(op.operands[1:], body.arguments, op.results, strict=True):
        if _is_list(start):
            g.lists[argument] = g.lists[result] = _list(g, start)
    results = [op.results[at] for at in variables]
    starts = [*_handed(g, [op.operands[at + 1] for at in variables], results), *(each.now for each in lists)]
    carried = [Tensor(g, each.dtype, is_list=each.is_list) for each in starts]
    truth = g.scalar(op.operands[0], "bool")
    with g.subgraph(Tensor(g, "int64"), Tensor(g, "bool"), *carried) as graph:
        for at, tensor in zip(variables, carried, strict=False):
            g.bind(body.arguments[at], tensor)
        for each, tensor in zip(lists, carried[len(variables) :], strict=True):
            each.now = tensor
        g.lower(body)
        ends = {each: each.now for each in lists}
        ends |= {
            g.lists[a]: _list(g, b).now
            for a, b in zip(body.arguments, end.operands[1:], strict=True)
            if _is_list(a)
        }
        given = _handed(g, [end.operands[at + 1] for at in variables], results)
        graph.outputs = [g.scalar(end.operands[0], "bool"), *given, *ends.values()]
    found = _as_results(g, "Loop", starts, None, truth, *starts, body=graph)
    for each, tensor in zip(lists, found[len(variables) :], strict=True):
        each.now = tensor
    by_place = dict(zip(variables, found, strict=False))
    return tuple(by_place.get(at) for at in range(len(op.results)))


def _sequence(tensor: Tensor) -> Tensor:
    tensor.is_list = True
    return tensor


@lowers("create_array")
def new_list(g: Lowering, op: Operation) -> None:
    type = op.results[0].type
    assert isinstance(type, TensorArray)
    [empty] = g.several("SequenceEmpty", [dtype_name(type.dtype)])
    assert empty.node
    empty.node.attributes["dtype"] = DTYPES[empty.dtype][0]
    g.lists[op.results[0]] = TensorList(_sequence(empty))


def _length(g: Lowering, sequence: Tensor) -> Tensor:
    return g("SequenceLength", sequence, dtype="int64")


def _is_length(index: Extent | None, sequence: Tensor) -> bool:
    if not isinstance(index, Tensor) or not (node := index.node):
        return False
    if node.type in ("Reshape", "Cast"):
        return _is_length(node.inputs[0], sequence)
    return (node.type, node.inputs) == ("SequenceLength", [sequence])


@lowers("array_write_")
def write(g: Lowering, op: Operation) -> None:
    """It appends at the list's length, and replaces before that."""
    listed, x, [index] = _list(g, op.operands[0]), g[op.operands[1]], g.extents(op.operands[2])
    g.lists[op.results[0]], old, place = listed, listed.now, g.tensor(index)
    if _is_length(index, old):
        listed.now = _sequence(g("SequenceInsert", old, x))
        return
    with g.subgraph() as replacing:
        replacing.outputs = [_sequence(g("SequenceInsert", g("SequenceErase", old, place), x, place))]
    with g.subgraph() as appending:
        appending.outputs = [_sequence(g("SequenceInsert", old, x, place))]
    [listed.now] = _as_results(
        g, "If", [old], place < _length(g, old), then_branch=replacing, else_branch=appending
    )


@lowers("array_length")
def length(g: Lowering, op: Operation) -> Tensor:
    return g("Reshape", _length(g, _list(g, op.operands[0]).now), g.static_dims(op.results[0]))


@lowers("array_read slice_array_dense")
def read(g: Lowering, op: Operation) -> Tensor:
    return g("SequenceAt", _list(g, op.operands[0]).now, g.tensor(g.extents(op.operands[1])[0]))


@lowers("array_to_tensor")
def joined(g: Lowering, op: Operation) -> Tensor:
    return g(
        "ConcatFromSequence",
        _list(g, op.operands[0]).now,
        axis=op.plain("axis"),
        new_axis=op.plain("use_stack"),
    )
