"""A graph as the bytes of an `.onnx` file. Only the initializers are framed by hand, so that they stream."""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod
from typing import Any

from pirls.formats.onnx.graph import DTYPES, Graph, Node, Tensor
from pirls.formats.schemas import message_classes
from pirls.formats.written import Packed

LARGEST_FILE = 2**31 - 1  # that protobuf reads
_SMALLEST_EXTERNAL, _PAGE = 1024, 4096
_IR_VERSIONS = {11: 6, 12: 7, 13: 7, 14: 7, 19: 9}  # by opset, and otherwise 8
_GRAPH, _INITIALIZER, _RAW_DATA = 7, 5, 9  # the numbers of the fields that are framed by hand
_MESSAGES = message_classes(
    "onnx",
    {
        "Model": "ir_version:int64=1 producer_name:string=2 opset_import:Opset[]=8",
        "Opset": "domain:string=1 version:int64=2",
        "Graph": "node:Node[]=1 name:string=2 input:Port[]=11 output:Port[]=12",
        "Node": "input:string[]=1 output:string[]=2 name:string=3 op_type:string=4 attribute:Attribute[]=5",
        "Attribute": "name:string=1 f:float=2 i:int64=3 s:bytes=4 t:Tensor=5 g:Graph=6 "
        "ints:int64[]=8 strings:bytes[]=9 type:int32=20",
        "Tensor": "dims:int64[]=1 data_type:int32=2 name:string=8 raw_data:bytes=9 external_data:Entry[]=13 "
        "data_location:int32=14",
        "Entry": "key:string=1 value:string=2",
        "Port": "name:string=1 type:Type=2",
        "Type": "tensor_type:TensorType=1 sequence_type:SequenceType=4",
        "TensorType": "elem_type:int32=1 shape:Shape=2",
        "SequenceType": "elem_type:Type=1",
        "Shape": "dim:Dim[]=1",
        "Dim": "dim_value:int64=1 dim_param:string=2",
    },
)
Shapes = Mapping[Tensor, Sequence[int | str]]


def encode(graph: Graph, stored: Sequence[Tensor], shapes: Shapes, opset: int, data_name: str) -> Packed:
    """`shapes` has those of the inputs and outputs. Past protobuf's limit, weights go to a data file."""
    head = _MESSAGES["Model"](
        ir_version=_IR_VERSIONS.get(opset, 8),
        producer_name="pirls",
        opset_import=[{"domain": "", "version": opset}],
    ).SerializeToString()
    nodes = _MESSAGES["Graph"](**_graph(graph, "main", shapes)).SerializeToString()
    starts = {tensor: _start(tensor) for tensor in stored}
    outside: dict[Tensor, int] = {}
    if len(head) + len(nodes) + sum(len(starts[each]) + _size(each) for each in stored) + 16 > LARGEST_FILE:
        offset = 0
        for tensor in (each for each in stored if _size(each) >= _SMALLEST_EXTERNAL):
            outside[tensor], starts[tensor] = offset, _reference(tensor, data_name, offset)
            offset += _size(tensor) + -_size(tensor) % _PAGE  # so that a runtime can map it
    length = len(nodes) + sum(
        len(start) + _size(each) * (each not in outside) for each, start in starts.items()
    )

    def model() -> Iterator[bytes]:
        yield head + _frame(_GRAPH, length) + nodes
        for tensor, start in starts.items():
            yield start
            yield from () if tensor in outside else _data(tensor)

    def data() -> Iterator[bytes]:
        for tensor in outside:
            yield from _data(tensor)
            yield bytes(-_size(tensor) % _PAGE)

    return Packed(model(), data() if outside else None)


def _frame(field: int, length: int) -> bytes:
    """What goes before a field of so many bytes."""
    digits = [length >> shift & 127 for shift in range(0, max(length.bit_length(), 1), 7)]
    return bytes([field << 3 | 2, *(digit | 128 for digit in digits[:-1]), digits[-1]])


def _size(tensor: Tensor) -> int:
    return prod(tensor.dims or ()) * struct.calcsize(DTYPES[tensor.dtype][1])


def _data(tensor: Tensor) -> Iterable[bytes]:
    numbers = tensor.numbers or ()
    return (
        tensor.weight.chunks()
        if tensor.weight
        else [struct.pack(f"<{len(numbers)}{DTYPES[tensor.dtype][1]}", *numbers)]
    )


def _described(tensor: Tensor) -> dict[str, Any]:
    return {"dims": tensor.dims, "data_type": DTYPES[tensor.dtype][0]}


def _start(tensor: Tensor) -> bytes:
    """An initializer, up to its elements."""
    start: bytes = _MESSAGES["Tensor"](name=tensor.name, **_described(tensor)).SerializeToString()
    start += _frame(_RAW_DATA, _size(tensor))
    return _frame(_INITIALIZER, len(start) + _size(tensor)) + start


def _reference(tensor: Tensor, file: str, offset: int) -> bytes:
    place = {"location": file, "offset": offset, "length": _size(tensor)}
    entries = [{"key": key, "value": str(value)} for key, value in place.items()]
    message = _MESSAGES["Tensor"](
        name=tensor.name, external_data=entries, data_location=1, **_described(tensor)
    )
    return _frame(_INITIALIZER, message.ByteSize()) + bytes(message.SerializeToString())


def _graph(graph: Graph, name: str, shapes: Shapes) -> dict[str, Any]:
    inputs, outputs = ([_port(each, shapes) for each in ports] for ports in (graph.inputs, graph.outputs))
    return {"name": name, "node": [*map(_node, graph.nodes)], "input": inputs, "output": outputs}


def _port(tensor: Tensor, shapes: Shapes) -> dict[str, Any]:
    described: dict[str, Any] = {"elem_type": DTYPES[tensor.dtype][0]}
    if tensor in shapes:
        described["shape"] = {
            "dim": [{"dim_param" if isinstance(dim, str) else "dim_value": dim} for dim in shapes[tensor]]
        }
    type = {"tensor_type": described}
    return {"name": tensor.name, "type": {"sequence_type": {"elem_type": type}} if tensor.is_list else type}


def _node(node: Node) -> dict[str, Any]:
    return {
        "name": node.name,
        "op_type": node.type,
        "input": [each.name if each else "" for each in node.inputs],
        "output": [each.name for each in node.outputs],
        "attribute": [
            {"name": name, **_attribute(node, name, value)} for name, value in node.attributes.items()
        ],
    }


def _attribute(node: Node, name: str, value: Any) -> dict[str, Any]:
    match value:
        case float():
            return {"type": 1, "f": value}
        case int():
            return {"type": 2, "i": int(value)}
        case str():
            return {"type": 3, "s": value.encode()}
        case Tensor():
            return {"type": 4, "t": {"raw_data": b"".join(_data(value)), **_described(value)}}
        case Graph():
            scalars = dict.fromkeys(value.inputs[:2], ())  # a loop's count and its condition
            return {"type": 5, "g": _graph(value, f"{node.name}/{name}", scalars)}
        case [str(), *_]:
            return {"type": 8, "strings": [each.encode() for each in value]}
    return {"type": 7, "ints": value}
