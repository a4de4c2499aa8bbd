import pytest

from pirls.dialects.signatures import Port, Signature
from pirls.documents.document import Document
from pirls.documents.fixing import fixed
from tests.lint.written import OPTIONS, found, given, op, text_of

PAIR = "vec[tensor<2xf32>,tensor<3xf32>]"


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        (op("builtin.combine", f"%r:{PAIR}", "%a:2xf32 %b:3xf32"), None),
        (op("builtin.combine", "%r:vec[tensor<-1xf32>]", "%a:2xf32"), None),
        (op("builtin.combine", f"%r:{PAIR}", "%b:3xf32 %a:2xf32"), "result-type-mismatch"),
        (op("builtin.combine", f"%r:{PAIR}", "%a:2xf32"), "result-type-mismatch"),
        (op("builtin.combine", "%r:2xf32", "%a:2xf32"), "result-type-mismatch"),
        (op("builtin.split", "%r:2xf32 %s:-1xf32", f"%v:{PAIR}"), None),
        (op("builtin.split", "%r:2xf32 %s:3xi64", f"%v:{PAIR}"), "result-type-mismatch"),
        (op("builtin.split", "%r:2xf32", f"%v:{PAIR}"), "vector-mismatch"),
        (op("builtin.split", "%r:2xf32", "%a:2xf32"), "vector-mismatch"),
        (op("builtin.slice", "%r:3xf32", f"%v:{PAIR}", "index:1"), None),
        (op("builtin.slice", "%r:3xf32", f"%v:{PAIR}", "index:0"), "result-type-mismatch"),
        (op("builtin.slice", "%r:3xf32", f"%v:{PAIR}", "index:2"), "vector-mismatch"),
        (op("builtin.slice", "%r:3xf32", f"%v:{PAIR}", "index:-1"), "vector-mismatch"),
    ],
)
def test_vectors(line, rule):
    lines = [given("%a:2xf32"), given("%b:3xf32"), given(f"%v:{PAIR}"), line]
    assert found(*lines) == ([f"4 error {rule}"] if rule else [])
    if rule == "result-type-mismatch":
        assert fixed(text_of(*lines), OPTIONS)[1].diagnostics() == []


@pytest.mark.parametrize(
    ("x", "y", "out", "rule"),
    [
        ("2x3", "3", "2x3", None),
        ("3", "1x3", "1x3", None),
        ("1x3", "-1x3", "-1x3", None),
        ("1x3", "2x3", "2x3", "inplace-mismatch"),
        ("1x3", "2x3", "1x3", "inplace-mismatch"),
        ("2x3", "3", "2x4", "result-type-mismatch"),
        ("2x3", "4", "2x3", "shape-conflict"),
    ],
)
def test_an_in_place_op_cannot_grow_its_operand(x, y, out, rule):
    x, y = f"%x:{x}xf32", f"%y:{y}xf32"
    lines = given(x), given(y), op("add_", f"%r:{out}xf32", f"{x} {y}")
    assert found(*lines) == ([f"3 error {rule}"] if rule else [])


@pytest.mark.parametrize(
    "line",
    [
        op("reshape_", "%r:3x2xf32", "%x:2x3xf32 %two:2xi64"),
        op("unsqueeze_", "%r:2x1x3xf32", "%x:2x3xf32 %one:1xi64"),
        op("flatten_", "%r:6xf32", "%x:2x3xf32", "start_axis:0,stop_axis:1"),
        op("cast_", "%r:2x3xi64", "%x:2x3xf32", "dtype:int64"),
        op("equal_", "%r:2x3xb", "%x:2x3xf32 %x:2x3xf32"),
    ],
)
def test_in_place_ops_that_exist_to_change_a_type(line):
    assert found(given("%x:2x3xf32"), given("%one:1xi64"), given("%two:2xi64"), line) == []


@pytest.mark.parametrize(
    ("out", "fits"), [("2xf32", True), ("f32", True), ("3xf32", False), ("2xi64", False)]
)
def test_a_declared_in_place_pair(out, fits):
    ports = {"operands": (Port("x", "tensor"),), "results": (Port("out", "tensor"),)}
    options = OPTIONS._replace(declarations=(Signature("custom_op.bump_", **ports, inplace=(("out", "x"),)),))
    findings = found(given("%x:2xf32"), op("custom_op.bump_", f"%r:{out}", "%x:2xf32"), options=options)
    assert findings == ([] if fits else ["2 error inplace-mismatch"])


def spread(dims="4x6", shape="2", ids="0,1", mapping="0,-1"):
    return f"pd_dist.tensor<{dims}xf32,mesh_shape:[{shape}],process_ids:[{ids}],dims_mappings:[{mapping}]>"


@pytest.mark.parametrize(
    ("type", "message"),
    [
        (spread(), None),
        (spread(shape="2,2", ids="0,1,2,3", mapping="1,0"), None),
        (spread(mapping=""), None),
        (spread(mapping="0"), "dims_mappings [0] has 1 entry, but the tensor has rank 2"),
        (spread(mapping="1,-1"), "dims_mappings [1,-1] names mesh axis 1, but the mesh has 1 axis"),
        (spread(mapping="0,0"), "dims_mappings [0,0] splits two axes of the tensor over mesh axis 0"),
        (spread(shape="3"), "a mesh of shape [3] has 3 processes, not 2"),
        (spread(ids="1,1"), "process_ids [1,1] names a process twice"),
    ],
)
def test_a_bad_distribution_is_reported_where_it_is_defined(type, message):
    text = text_of(given(f"%x:{type}"), op("builtin.shadow_output", "", f"%x:{type}", 'output_name:"y"'))
    assert [d.message for d in Document(text, OPTIONS).diagnostics()] == ([message] if message else [])


@pytest.mark.parametrize(("mapping", "findings"), [("0,-1", []), ("0,-1,-1", ["2 error mesh-mismatch"])])
def test_an_ops_distribution(mapping, findings):
    operand = f"operand(0):{{mesh_shape:[2],process_ids:[0,1],dims_mappings:[{mapping}]}}"
    attribute = f"op_dist_attr:{{mesh:{{shape:[2],process_ids:[0,1]}},{operand},chunk_id:-1}}"
    assert (
        found(given(f"%x:{spread()}"), op("relu", f"%r:{spread()}", f"%x:{spread()}", attribute)) == findings
    )


@pytest.mark.parametrize(
    ("y", "out", "fits"),
    [("4x1", "4x6", True), ("-1x6", "-1x6", True), ("4x1", "4x1", False), ("4x5", "4x6", False)],
)
def test_distributed_element_wise_ops_broadcast(y, out, fits):
    x, y = f"%x:{spread()}", f"%y:{spread(y)}"
    findings = found(given(x), given(y), op("add", f"%r:{spread(out)}", f"{x} {y}"))
    assert findings == ([] if fits else ["3 error trait-violation"])
