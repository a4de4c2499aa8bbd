"""Ops that make tensors, or only hand them on."""

import re

import numpy as np

from tests.targets.cases.control_flow import TYPES, from_text
from tests.targets.claims import DTYPE, paddle_lacks
from tests.targets.drawing import recipe

paddle_lacks("full_int_array", DTYPE, lambda dtype: "int" not in dtype)
paddle_lacks("array_to_tensor", "axis", lambda axis: axis < 0)
paddle_lacks("distribute_fpn_proposals", "rois_num is", lambda manner: manner == "absent")


def _shape(b):
    return [int(np.max(dim)) for dim in b.dims()]


def _number(b):
    numbers = {"bool": [0, 1], "float32": [0.1, -999.5, 0], "float64": [0.1, -999.5]}
    return float(b.get("value", *numbers.get(b.dtype, [-7, 0, 2**24 + 1])))


@recipe("full full_like full_with_tensor", range(7))
def filled(b):
    given = {"value": _number(b), "shape": _shape(b), "dtype": b.dtype}
    if b.name == "full_with_tensor":
        given["value"] = b.op("full", shape=[1], value=given["value"], dtype=b.dtype)
    return given | ({"x": b.data(dtype=b.choose(b.dtype, "float32", "int64"))} if "like" in b.name else {})


@recipe("assign_value", range(7))
def spelled(b):
    shape = _shape(b)
    return {"shape": shape, "values": [_number(b) for _ in range(int(np.prod(shape)))], "dtype": b.dtype}


@recipe("full_int_array", [1])
def listed(b):
    values = [b.draw.randint(-99, 99), 0, b.choose(7, 2**24 + 1)]
    return b.op("concat", [b.op(b.name, value=values, dtype=b.dtype), b.data([2])], 0)


@recipe("arange", [1], draws=6)
def counted(b):
    bounds = b.choose(
        (1, 8, 3), (5, -2, -2), (0, 19, 1), (0.5, 2.1, 0.25) if "float" in b.dtype else (-3, 4, 2)
    )
    start, end, step = (b.op("full", shape=[1], value=float(n), dtype=b.dtype) for n in bounds)
    given = {"start": start, "end": end, "step": step}
    computed = {name: n for name, n in zip(given, bounds, strict=True) if b.drawn[f"{name} is"] == "computed"}
    return given | computed | {"dtype": b.dtype}


@recipe("linspace", [1])
def spaced(b):
    count = b.choose(1, 2, 19)
    number = b.input(np.int32([count]), dynamic=()) if b.chance() else None
    number = number or b.op("full", shape=[1], value=float(count), dtype="int32")
    return {"start": b.mild([1]), "stop": b.mild([1]), "number": number, "dtype": b.dtype, "place": "cpu"}


@recipe("meshgrid", [1])
def grid(b):
    return {"inputs": [b.data([b.dim([1, 2, 4])]) for _ in range(b.choose(2, 3))]}


@recipe("one_hot", range(7))
def marked(b):
    depth = b.get("num_classes", 1, 4)
    return {"x": b.data(among=range(depth)), "num_classes": depth}


@recipe("data fetch builtin.parameter", range(7))
def handed_on(b):
    return b.op("assign", b.parameter(_shape(b), b.dtype) if "parameter" in b.name else b.data())


@recipe("feed", range(7))
def fed(b):
    b.feed["fed"] = array = b.array(_shape(b), b.dtype, 0, 9)
    return b.op("assign", b.op("feed", name="fed", col=0, types=[(b.dtype, array.shape)]))


@recipe("builtin.combine builtin.split builtin.slice", range(7), draws=1)
def in_a_vector(b):
    vector = b.op("builtin.combine", b.data(), b.data())
    parts = [b.op(b.name, vector, index=1)] if b.name == "builtin.slice" else b.parts(vector)
    return [b.op("relu", part) for part in parts]


@recipe("builtin.shadow_output", range(7), draws=1)
def named(b):
    inner = b.op("relu", b.data())
    b.results(b.name, inner, output_name="inner")
    return b.op("tanh", inner)


@recipe("create_array array_write_ array_read array_length array_to_tensor", range(1, 4))
def in_an_array(b):
    """As text, since the API cannot make an array. `T`, `A` and `N` stand for types."""
    dims, kind = b.dims(max(b.rank, 2)), "b" if b.dtype == "bool" else b.dtype[0] + b.dtype[-2:]
    is_stacked, axis = b.get("use_stack", False, True), b.get("axis", 0, 1)
    sizes = [str(dim if isinstance(dim, int) else -1) for dim in dims]
    typed = f"shape:[{','.join(sizes)}],dtype:{b.dtype},place:Place(cpu)"
    text = f'(%array) = "pd_op.create_array" () {{dtype:{b.dtype}}} : () -> A\n'
    for at in range(2):
        b.data(dims)
        index = f'"pd_op.full" () {{shape:[1],value:{at},dtype:int64,place:Place(cpu)}} : ()'
        index = '"pd_op.array_length" (%array) {} : (A)' if b.drawn.get("i is") == "computed" else index
        text += f"""(%x{at}) = "pd_op.data" () {{name:"x_{at}",{typed}}} : () -> T
            (%at{at}) = {index} -> N
            (%with{at}) = "pd_op.array_write_" (%array, %x{at}, %at{at}) {{}} : (A, T, N) -> A
            """
    joined = f"tensor<{'-1x' * (len(dims) + is_stacked)}{kind}>"
    text += {
        "array_length": '(%out) = "pd_op.array_length" (%array) {} : (A) -> N',
        "array_to_tensor": f'(%out, %sizes) = "pd_op.array_to_tensor" (%array) {{axis:{axis},use_stack:'
        f"{str(is_stacked).lower()}}} : (A) -> {joined}, tensor<-1xi32>",
    }.get(b.name, '(%out) = "pd_op.array_read" (%array, %at1) {} : (A, N) -> T')
    types = {"T": f"tensor<{'x'.join(sizes)}x{kind}>", "A": f"pd_op.tensor_array<{kind}>", "N": TYPES["N"]}
    return from_text(b, re.sub(r"\b[TAN]\b", lambda found: types[found[0]], text), "%out")
