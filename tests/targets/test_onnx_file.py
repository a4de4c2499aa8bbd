"""The file is the one that a person would write. tests/oracle has its numbers."""

from pathlib import Path

import numpy as np
import pytest

import pirls
from pirls.formats.schemas import message_classes
from tests.targets.building import Builder, built_case

CLASSIFIER = Path(__file__).parents[2] / "examples" / "classifier"
MODEL = message_classes(
    "read_onnx",
    {
        "Model": "graph:Graph=7",
        "Graph": "node:Node[]=1 initializer:Tensor[]=5 input:Port[]=11 output:Port[]=12",
        "Node": "input:string[]=1 output:string[]=2 name:string=3 op_type:string=4 domain:string=7",
        "Tensor": "data_type:int32=2 name:string=8 raw_data:bytes=9",
        "Port": "name:string=1 type:Type=2",
        "Type": "tensor_type:TensorType=1",
        "TensorType": "shape:Shape=2",
        "Shape": "dim:Dim[]=1",
        "Dim": "dim_value:int64=1 dim_param:string=2",
    },
)["Model"]


@pytest.fixture
def graph_of(tmp_path):
    def written(program, **options):
        pirls.save(program, tmp_path / "m.onnx", **options)
        return MODEL.FromString((tmp_path / "m.onnx").read_bytes()).graph

    return written


def built(build):
    return Builder("onnx", ("", build, 0)).program


def shapes(ports):
    return {p.name: [d.dim_param or d.dim_value for d in p.type.tensor_type.shape.dim] for p in ports}


def types(graph):
    return [node.op_type for node in graph.node]


def test_ports_and_weights_keep_their_names(graph_of):
    program = pirls.load(CLASSIFIER)
    graph = graph_of(program)
    for ports, values in ((graph.input, program.inputs), (graph.output, program.outputs)):
        assert [*shapes(ports).items()] == [(name, value.sizes) for name, value in values.items()]
    stored = {tensor.name: tensor.raw_data for tensor in graph.initializer}
    for name in program.parameters:
        assert stored[name] == np.asarray(program.weights[name]).tobytes()


def test_nodes_are_named_by_layer_and_none_is_dead(graph_of):
    graph = graph_of(pirls.load(CLASSIFIER))
    read = {name for node in graph.node for name in node.input} | {port.name for port in graph.output}
    assert all(read & {*node.output} for node in graph.node)
    assert {tensor.name for tensor in graph.initializer} <= read
    assert len({node.name for node in graph.node}) == len(graph.node)
    assert all("Conv2D" in node.name for node in graph.node if node.op_type == "Conv")
    assert not {"Constant", "Identity"} & {*types(graph)}
    assert {node.domain for node in graph.node} == {""}


def test_a_bias_is_in_its_convolution_unless_another_op_reads_the_sums(graph_of):
    def build(b):
        x = b.input([1, 2, 5, 5])
        sums = [b.op("conv2d", x, b.parameter([3, 2, 1, 1])) for _ in range(2)]
        return [*(b.op("add", y, b.op("reshape", b.parameter([3]), [1, -1, 1, 1])) for y in sums), sums[1]]

    nodes = graph_of(built(build)).node
    assert [(node.op_type, len(node.input)) for node in nodes] == [("Conv", 3), ("Conv", 2), ("Add", 2)]


def _flattened(b, dynamic):
    x = b.input([2, 3, 4, 5], dynamic=dynamic)
    batch = b.op("slice", b.op("shape64", x), [0], [1], axes=[0], decrease_axis=[0])
    return b.op("reshape", b.op("roll", x, [1], axis=[1]), [batch, 3, -1])


@pytest.mark.parametrize("dynamic", [(), (0,), (0, 2, 3)])
def test_a_shape_is_measured_only_where_no_constant_says_it(graph_of, dynamic):
    assert types(graph_of(built(lambda b: _flattened(b, dynamic)))) == ["Slice", "Slice", "Concat", "Reshape"]


def test_an_output_has_its_size_as_an_expression(graph_of):
    graph = graph_of(built(lambda b: _flattened(b, (0, 2, 3))))
    assert shapes([*graph.input, *graph.output]) == {"x_0": ["N", 3, "H", "W"], "out_0": ["N", 3, "H * W"]}


@pytest.mark.parametrize(
    ("key", "lowest"),
    [("grid_sample-grid_sample-0", 16), ("create_array-array-0", 14), ("bitwise_and-bits-0", 18)],
)
def test_a_refusal_names_the_lowest_opset_that_works(graph_of, key, lowest):
    with pytest.raises(pirls.Error, match=f"use `--opset {lowest}` or later"):
        graph_of(built_case(key).program, opset=lowest - 1)
    assert graph_of(built_case(key).program, opset=lowest).node


def test_so_does_that_of_an_op_that_a_rewrite_needs(graph_of):
    def build(b):
        return b.op("pow", b.input([3], "int32"), y=2.0)

    with pytest.raises(pirls.Error, match="use `--opset 12` or later"):
        graph_of(built(build), opset=11)


def test_an_output_that_the_format_cannot_hold_is_refused(graph_of):
    with pytest.raises(pirls.Error, match="no tensor of ONNX can hold"):
        graph_of(built(lambda b: [b.input([2]), b.parameter(np.zeros(2, "complex64"))]))


def test_an_image_is_padded_as_an_image(graph_of):
    assert types(graph_of(built_case("pad3d-of_an_image-0").program)) == ["Pad"]
