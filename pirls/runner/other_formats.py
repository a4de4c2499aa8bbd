"""What it takes to run a `.pdmodel` or an `.onnx` file: the names and types of its inputs and parameters."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from pirls.base.findings import Error
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.documents.files import read_bytes, reporting
from pirls.formats.pdmodel.model import DTYPE_NUMBERS
from pirls.ir.types import DenseTensor
from pirls.serial.impostors import impostor

Types = dict[str, DenseTensor]


def inputs_and_parameters(path: str) -> tuple[Types, Types]:
    """The types of a `.pdmodel`'s inputs and of its parameters."""
    from pirls.formats.pdmodel.encoding import ProgramDesc

    elements = {number: ELEMENT_TYPES[dtype] for dtype, number in DTYPE_NUMBERS.items()}
    with _parsed(path, ProgramDesc, "a `.pdmodel`") as program:
        block, types, stored = program.blocks[0], {}, []
        for variable in (each for each in block.variables if each.type.HasField("tensor")):
            name, tensor = variable.name.decode(), variable.type.tensor.tensor
            types[name] = DenseTensor(elements[tensor.dtype], tuple(max(dim, -1) for dim in tensor.dims))
            stored += [name] * variable.is_persistable
        feeds = sorted((op for op in block.ops if op.type == b"feed"), key=_column)
        names = [op.outputs[0].variables[0].decode() for op in feeds]
        return {name: types[name] for name in names}, {name: types[name] for name in sorted(stored)}


def _column(feed: Any) -> int:
    return next((each.int for each in feed.attributes if each.name == b"col"), 0)


def onnx_inputs(path: str) -> Types:
    """The types of an ONNX model's inputs. Some converters list their weights among the inputs too."""
    from pirls.formats.onnx.graph import DTYPES

    elements = {number: ELEMENT_TYPES[dtype] for dtype, (number, *_) in DTYPES.items()}
    with _parsed(path, _onnx_model(), "an ONNX model") as model:
        if not model.HasField("graph"):
            raise ValueError
        stored, types = {each.name for each in model.graph.initializer}, {}
        for port in (each for each in model.graph.input if each.name not in stored):
            tensor = port.type.tensor_type
            if tensor.elem_type not in elements or not tensor.HasField("shape"):
                raise Error(f'cannot run {path}: its input "{port.name}" is no tensor of numbers with a rank')
            dims = (max(dim.dim_value, -1) if dim.HasField("dim_value") else -1 for dim in tensor.shape.dim)
            types[port.name] = DenseTensor(elements[tensor.elem_type], tuple(dims))
        return types


@cache
def _onnx_model() -> Any:
    from pirls.formats.schemas import message_classes

    messages = {
        "Model": "graph:Graph=7",
        "Graph": "initializer:Stored[]=5 input:Port[]=11",
        "Stored": "name:string=8",
        "Port": "name:string=1 type:Type=2",
        "Type": "tensor_type:TensorType=1",
        "TensorType": "elem_type:int32=1 shape:Shape=2",
        "Shape": "dim:Dim[]=1",
        "Dim": "dim_value:int64=1",
    }
    return message_classes("onnx_inputs", messages)["Model"]


@contextmanager
def _parsed(path: str, message: Any, what: str) -> Iterator[Any]:
    from google.protobuf.message import DecodeError

    with reporting("read", path):  # a model with its weights can be larger than any program
        data = Path(path).read_bytes() if Path(path).is_file() else read_bytes(path)
    try:
        yield message.FromString(data)
    except (DecodeError, LookupError, ValueError):
        found = impostor(data) or what
        cause = f"cut short, or not {what}" if found.startswith(what) else found
        raise Error(f"cannot run {path}: it is {cause if data else 'empty'}") from None
