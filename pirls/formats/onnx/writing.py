"""A program as an ONNX model, which holds its weights."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from pirls.dialects.roles import FETCH, given_name, named_value, role_of
from pirls.formats.onnx.graph import DTYPES
from pirls.formats.tensors import dtype_of
from pirls.formats.written import Packed, Unfaithful, Written, unstored_parameters
from pirls.ir.operations import Operation
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor, TensorArray


def as_onnx(opset: int, program: Program) -> Written:
    pack = partial(_packed, program, opset)
    refused = dict([*_misnamed(program), *unstored_parameters(program), *_unheld(program)])
    return Written(program, lambda: b"".join(pack("").model), refused, pack=pack)


def _misnamed(program: Program) -> Iterator[tuple[Operation, Unfaithful]]:
    """In ONNX, a name is one tensor."""
    firsts: dict[str, Operation] = {}
    for op in program.walk():
        if role_of(op) == "input" or op.name == FETCH:
            first = firsts.setdefault(given_name(op), op)
            if op.block is not program.block:
                yield op, Unfaithful("is in a region")
            elif not given_name(op) or (
                first is not op and (first.name == FETCH or named_value(first) is not named_value(op))
            ):
                yield op, Unfaithful("has no name of its own", "name", "rename it with `pirls edit --rename`")


def _unheld(program: Program) -> Iterator[tuple[Operation, Unfaithful]]:
    """The ops that only hand values on are declared for any type."""
    for op in program.walk():
        for value in op.operands if op.name == FETCH else op.results if op.regions else ():
            type = value and value.type
            is_held = isinstance(type, DenseTensor) and dtype_of(value) in DTYPES
            if not (is_held or (op.regions and isinstance(type, TensorArray))):
                cure = "make it a tensor of a usual dtype"
                yield op, Unfaithful("hands on what no tensor of ONNX can hold", cure=cure)


def _packed(program: Program, opset: int, data_name: str) -> Packed:
    from pirls.formats.onnx.encoding import encode
    from pirls.formats.onnx.lowering import Lowering

    lowering = Lowering(program, opset)
    graph, unique = lowering.graph, _Names()
    graph.drop_dead_nodes(set())
    nodes = [*graph.walk()]
    stored = dict.fromkeys(each for node in nodes[::-1] for each in node.inputs if each and each.is_stored)
    for tensor in (*lowering.ports, *(each for each in stored if each.name)):
        tensor.name = unique(tensor.name)
    for node in nodes:
        node.name = unique(f"{node.layer}/{node.type}".lstrip("/"))
        inner = [each for subgraph in node.graphs for each in subgraph.inputs]
        for word, tensors in (("out", node.outputs), ("in", inner), ("constant", node.inputs)):
            for tensor in (each for each in tensors if each and not each.name):
                tensor.name = unique(f"{node.name}.{word}")
    shapes = {
        tensor: [
            f"{tensor.name}_{axis}" if dim is None else dim
            for axis, dim in enumerate(lowering.named_sizes.plain(value) or [None] * len(tensor.dims or ()))
        ]
        for tensor, value in lowering.ports.items()
    }
    return encode(graph, [*stored][::-1], shapes, opset, data_name)


class _Names:
    """Numbers the later uses of a name."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def __call__(self, wanted: str) -> str:
        name = wanted = wanted.encode(errors="backslashreplace").decode()
        while self._uses[name]:
            name = f"{wanted}_{self._uses[wanted]}"
            self._uses[wanted] += 1
        self._uses[name] += 1
        return name
