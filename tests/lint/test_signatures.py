from pathlib import Path

import pytest

from pirls.dialects import catalog
from pirls.dialects.enumerations import is_allowed
from pirls.dialects.releases import NEWEST, RELEASES, release_named
from pirls.dialects.signatures import AttributeSpec, Port, Signature
from pirls.documents.document import Document, Options
from pirls.ir.attributes import Attribute
from pirls.ir.problems import AddAttributes, Rename

LENET = (Path(__file__).parents[1] / "data/pairs/3.3.1/lenet.json").read_text(encoding="utf-8")
T = "tensor<1x4x2x2xf32>"
DATA = f'(%0) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[1,4,2,2]}} : () -> {T}'


def op(name, attributes="", operands=1, result="%1", type=T):
    values, types = ", ".join(["%0"] * operands), ", ".join([T] * operands)
    return f'({result}) = "{name}" ({values}) {{{attributes}}} : ({types}) -> {type}'


def problems(*lines, data=DATA, release=NEWEST, declarations=()):
    document = Document("\n".join(["{", data, *lines, "}"]), Options(release, declarations=declarations))
    assert document.source.errors() == []
    found = document.problems(document.source.programs[0])
    return [p for p in found if p.severity == "error" or p.rule.startswith("unknown")]


def only(*lines, **options):
    (problem,) = problems(*lines, **options)
    return problem


@pytest.mark.parametrize(
    ("line", "rule", "message"),
    [
        (op("pd_op.rleu"), "unknown-op", "`pd_op.rleu` is not an op; did you mean `pd_op.relu`?"),
        (op(""), "unknown-op", "Paddle prints that for an op that is not registered"),
        (op("pd_op.sub", operands=2), "unknown-op", "did you mean `pd_op.subtract`?"),
        (op("pd_op.hswish"), "unknown-op", "did you mean `pd_op.swish` or `pd_op.hardswish`?"),
        (op("pd_op.combine"), "unknown-op", "did you mean `builtin.combine`?"),
        (op("pd_op.add"), "operand-count", "`pd_op.add` takes 2 operands (x, y), not 1"),
        (op("pd_op.relu", "", 1, "%1, %2", f"{T}, {T}"), "result-count", "gives 1 result (out), not 2"),
        (op("builtin.shadow_output", 'output_name:"y"'), "result-count", "gives 0 results, not 1"),
        (op("builtin.parameter", "", 0), "missing-attribute", "lacks the attribute `parameter_name`"),
        (op("pd_op.add_n"), "wrong-kind", "must be a vector of tensors, not tensor<"),
        (op("pd_op.relu", type=f"vec[{T}]"), "wrong-kind", "result `out` of `pd_op.relu` must be a tensor"),
        (op("pd_op.array_length"), "wrong-kind", "must be a tensor array"),
        (f'(%1) = "pd_op.relu" (<<NULL VALUE>>) {{}} : (<<NULL TYPE>>) -> {T}', "null-operand", "for `x`"),
        (op("pd_op.log_softmax"), "missing-attribute", "lacks the attribute `axis` (default -1)"),
        (
            op("pd_op.log_softmax", "axsi:1"),
            "misspelled-attribute",
            "no attribute `axsi`; did you mean `axis`?",
        ),
        (op("pd_op.log_softmax", "axis:1.5"), "attribute-type", "must be an Int32, not the Float 1.5"),
        (op("pd_op.log_softmax", "axis:(Int64)1"), "attribute-type", "must be an Int32, not the Int64 1"),
        (op("pd_op.transpose", 'perm:[0,"1"]'), "attribute-type", 'not one that holds the string "1"'),
        (
            op("pd_op.channel_shuffle", 'data_format:"NCWH",groups:2'),
            "attribute-value",
            'must be "NCHW" or "NHWC", not "NCWH"',
        ),
        (op("pd_op.cast", 'dtype:(pd_op.DataType)"f32"'), "unknown-id", "did you mean `float32`?"),
        (op("pd_op.relu", type="pd_op.tensor_aray<f32>"), "unknown-id", "mean `pd_op.tensor_array`?"),
    ],
)
def test_one_fault_is_one_error(line, rule, message):
    problem = only(line)
    assert (problem.rule, problem.severity) == (rule, "error")
    assert message in problem.message


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        (op("pd_op.rleu"), Rename("pd_op.relu")),
        (op("pd_op.Relu"), Rename("pd_op.relu")),
        (op("pd_op.sigmoidd"), Rename("pd_op.sigmoid")),
        (op("pd_op.xelu"), None),  # relu, gelu, selu, …
        (op("pd_op.rleu", operands=2), None),
        (op("pd_op.frobnicate"), None),
        (op("pd_op.hard_swish"), Rename("pd_op.hardswish")),
        (op("pd_op.sofmax", "axis:1"), Rename("pd_op.softmax")),
        (op("pd_op.sofmax", "keepdim:true"), None),
        (op("pd_op.sub", operands=2), None),
        (op("pd_op.gammainc", operands=2), None),
        *((op(f"pd_op.{name}"), None) for name in ("exp2", "hswish", "cot", "coth", "sinc", "gamma", "log3")),
        (op("builtin.get_parameter", 'parameter_name:"w"', 0), Rename("builtin.parameter")),
        (op("pd_op.log_softmax", "axsi:1"), Rename("axis")),
        (op("pd_op.log_softmax"), AddAttributes((("axis", Attribute("i32", -1)),))),
        (op("pd_op.transpose"), None),
    ],
)
def test_a_fix_is_offered_only_where_it_is_clear(line, fix):
    assert only(line).fix == fix


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (op("pd_op.relu", "slope:2"), "has no attribute `slope`"),
        (op("pd_op.relu", "stop_gradeint:[true]"), "did you mean `stop_gradient`?"),
        (op("pdop.relu"), "did you mean `pd_op.relu`?"),
        (op("relu"), "did you mean `pd_op.relu`?"),
    ],
)
def test_what_may_be_meant_is_a_warning(line, advice):
    problem = only(line)
    assert problem.severity == "warning"
    assert advice in problem.message


@pytest.mark.parametrize(
    "line",
    [
        op("custom_op.anything", "a:1"),
        op("py_op.f_123456789"),
        op("cinn_op.reduce_sum"),
        op("mine.relu", type="mine.tensor<3>"),
        op("pd_op.relu", 'op_role:0,origin_id:7,struct_name:"/"'),
        op("pd_op.channel_shuffle", 'data_format:"nchw",groups:2'),
    ],
)
def test_valid(line):
    assert problems(line) == []


def test_an_op_of_another_release_says_which():
    old = release_named("3.0")
    name = next(
        name for name in catalog.op_names(NEWEST) if not any(catalog.lookup(name, r) for r in RELEASES[:-1])
    )
    assert only(op(name), release=old).message == f"Paddle 3.0 has no `{name}`; it is in {NEWEST.name}"


def test_a_value_of_the_null_type_is_not_the_null_value():
    use = f'(%2) = "pd_op.relu" (%1) {{}} : (<<NULL TYPE>>) -> {T}'
    assert problems(op("mine.source", type="<<NULL TYPE>>"), use) == []


@pytest.mark.parametrize("name", ["custom_op.leak", "py_op.leak_123456789"])
def test_declared_ops_are_checked(name):
    x, slope = Port("x", "tensor"), AttributeSpec("slope", "f32")
    declared = {"declarations": (Signature(name.removesuffix("_123456789"), (x,), (slope,), (x,)),)}
    assert problems(op(name, "slope:2"), **declared) == []
    assert only(op(name, "slope:2", 2), **declared).rule == "operand-count"
    assert only(op(name, "slop:2"), **declared).fix == Rename("slope")


@pytest.mark.parametrize(
    ("place", "wrong"), [("cup", True), ("CPU", True), ("npu:0", False), ("gcu:0", False)]
)
def test_a_misspelled_place_is_told_from_a_custom_one(place, wrong):
    found = problems(data=DATA.replace("cpu", place))
    assert [problem.rule for problem in found] == ["unknown-id"] * wrong


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"0.t_f32"', '"0.t_f33"', "`0.t_f33` is not a type id; did you mean `0.t_f32`?"),
        ('"0.t_f32"', '"0.t_float32"', "did you mean `0.t_f32`?"),
        ('"0.t_dtensor"', '"0.t_tensor"', "did you mean `0.t_dtensor`?"),
        ('"0.a_str"', '"0.a_string"', "`0.a_string` is not an attribute id; did you mean `0.a_str`?"),
        ('"1.a_dtype"', '"0.a_dtype"', "did you mean `1.a_dtype`?"),
        ('"float32"', '"f32"', "`f32` is not a dtype; did you mean `float32`?"),
        ('"NCHW",[]', '"NCWH",[]', "`NCWH` is not a layout; did you mean `NCHW`?"),
        ('"D":[0,0,""]', '"D":[42,0,""]', "42 is not a kind of place"),
    ],
)
def test_misspellings_in_json(right, wrong, message):
    (error,) = [d for d in Document(LENET.replace(right, wrong, 1)).diagnostics() if d.severity == "error"]
    assert error.rule == "unknown-id"
    assert message in error.message


def test_one_fault_does_not_change_the_release():
    """Without `output_size`, this is the op of an older release."""
    name, old = "pd_op.repeat_interleave", "axis:0,repeats:1"
    lines = [op(name, old + ",output_size:-1" * (i > 1), result=f"%{i}") for i in (1, 2, 3)]
    problem = only(*lines, release=None)
    assert (problem.rule, problem.op.results[0].name) == ("missing-attribute", "%1")
    assert problems(lines[0], release=None) == []


def test_a_newer_paddle_may_have_new_ops():
    text = LENET.replace('"1.relu"', '"1.brand_new"', 1).replace('"version":4', '"version":99')
    assert [d.severity for d in Document(text).diagnostics() if d.rule == "unknown-op"] == ["warning"]


def test_every_default_is_in_its_enumeration():
    for release in RELEASES:
        for name in catalog.op_names(release):
            for spec in catalog.lookup(name, release).attributes:
                assert not isinstance(spec.default, str) or is_allowed(name, spec.name, spec.default), name
