import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from pirls.dialects.catalog import lookup, op_names, varies
from pirls.dialects.releases import NEWEST, RELEASES, release_named, release_of_version
from pirls.dialects.signatures import AttributeSpec, Port

PAIRS = Path(__file__).parents[1] / "data" / "pairs"
DIALECTS = {"0": "builtin", "1": "pd_op", "2": "cf", "3": "custom_op"}
# Any op may carry these, and a oneDNN pass adds the last to ops that do not declare it.
UNDECLARED = {"op_dist_attr", "op_role", "struct_name", "onednn_data_type"}
V30, V31, V32, V33 = RELEASES[:4]


def attribute(op, name, release=V33):
    return next(spec for spec in lookup(op, release).attributes if spec.name == name)


def saved_ops(holder):
    for region in holder.get("regions", []):
        for block in region["blocks"]:
            for op in block["ops"]:
                yield op
                yield from saved_ops(op)


def is_stored_as(stored, kind):
    tag = stored["#"].partition(".a_")[2]
    if kind.endswith("[]"):
        return tag == "array" and all(is_stored_as(item, kind[:-2]) for item in stored["D"])
    return tag == kind


@pytest.mark.parametrize(
    ("name", "release"),
    [("3.1", V31), ("3.1.1", V31), ("3.10", None), ("3", None), ("3.1.x", None), ("", None)],
)
def test_release_named(name, release):
    assert release_named(name) == release


def test_release_of_version():
    found = [release_of_version(version) for version in (-1, 1, 2, 3, 4, 999)]
    assert found == [V30, V30, V31, V32, V33, NEWEST]


def test_op_counts():
    assert [len(op_names(release)) for release in RELEASES[:4]] == [1787, 1829, 1849, 1885]


def test_signature():
    reshape = lookup("pd_op.reshape_", V33)
    assert reshape.operands == (Port("x", "tensor"), Port("shape", "tensor", constant="intarray"))
    assert reshape.results == (Port("out", "tensor"),)
    assert reshape.inplace == (("out", "x"),)
    assert reshape.shape_function == "ReshapeInferMeta"
    assert reshape.shape_arguments == ("x", "shape")
    assert "InplaceTrait" in reshape.traits
    assert "InferMetaInterface" in reshape.interfaces
    assert lookup("pd_op.dropout", V33).results[1] == Port("mask", "tensor", True, intermediate=True)
    assert lookup("pd_op.layer_norm", V33).operands[1] == Port("scale", "tensor", optional=True)


@pytest.mark.parametrize("name", ["cf.yield", "pd_op.if", "builtin.combine", "dist_op.reshard"])
def test_ops_that_paddle_does_not_describe(name):
    signature = lookup(name, V33)
    assert not signature.described
    assert signature.operands == signature.attributes == signature.results == ()
    assert signature.interfaces


@pytest.mark.parametrize(
    ("op", "spec"),
    [
        ("pd_op.conv2d", AttributeSpec("strides", "i32[]", (1, 1))),
        ("pd_op.conv2d_grad", AttributeSpec("padding_algorithm", "str", "EXPLICIT")),
        ("pd_op.matmul", AttributeSpec("transpose_x", "bool", False)),
        ("pd_op.scale", AttributeSpec("bias", "f32", 0.0, is_scalar=True)),
        ("pd_op.full", AttributeSpec("value", "f64", is_scalar=True)),
        ("pd_op.full", AttributeSpec("place", "place", (1, 0, ""))),
        ("pd_op.assign_value", AttributeSpec("values", "f64[]", is_scalar=True)),
        ("pd_op.sum", AttributeSpec("dtype", "dtype", "Undefined(ALL_DTYPE)")),
        ("pd_op.layer_norm", AttributeSpec("epsilon", "f32", 9.999999747378752e-06)),
        ("pd_op.group_norm", AttributeSpec("epsilon", "f64", 1e-05)),
        ("pd_op.auc", AttributeSpec("num_thresholds", "i32", 8191)),
        ("onednn_op.conv2d", AttributeSpec("groups", "i32", 1)),
        ("onednn_op.fused_conv2d", AttributeSpec("scale_weights", "f32[]", (1.0,))),
        ("pd_op.tensorrt_engine", AttributeSpec("outputs_dtype", "dtype[]")),
    ],
)
def test_kinds_and_defaults(op, spec):
    assert repr(attribute(op, spec.name)) == repr(spec)  # repr tells 0 from 0.0 and False


def test_releases_share_what_did_not_change():
    assert [attribute("pd_op.pool2d", "strides", r).kind for r in (V30, V31)] == ["i32[]", "i64[]"]
    for older, newer in pairwise(RELEASES):
        for name in op_names(older):
            before, after = lookup(name, older), lookup(name, newer)
            assert (before == after) == (before is after)


def test_names_agree_with_lookup():
    every = {name for release in RELEASES for name in op_names(release)} | {"pd_op.nope", ""}
    for release in RELEASES:
        assert list(op_names(release)) == sorted(name for name in every if lookup(name, release))


def test_varies():
    assert varies("pd_op.pool2d")
    assert varies("pd_op.fused_rms_norm_quant")
    assert lookup("pd_op.abs", V30).traits != lookup("pd_op.abs", V33).traits
    assert not varies("pd_op.abs")
    assert not varies("pd_op.nope")


def test_importing_does_not_read_the_ops():
    script = (
        "import sys; sys.addaudithook(lambda event, args: event == 'open' and print(args[0]))\n"
        "import pirls.dialects.catalog"
    )
    opened = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "releases.json" in opened
    assert "ops.txt" not in opened


def test_signatures_match_what_paddle_saved():
    checked = set()
    for path in PAIRS.glob("*/*.json"):
        model = json.loads(path.read_bytes())
        release = release_of_version(model["base_code"]["version"])
        for op in saved_ops(model["program"]):
            prefix, _, short_name = op["#"].partition(".")
            dialect = DIALECTS.get(prefix, prefix)
            if dialect in ("p", "custom_op"):
                continue
            where = f"{op['#']} in {path}"
            signature = lookup(f"{dialect}.{short_name}", release)
            assert signature, where
            if not signature.described:
                continue
            assert len(op["I"]) == len(signature.operands), where
            assert len(op["O"]) == len(signature.results), where
            stored = {entry["N"]: entry["AT"] for entry in op["A"]}
            declared = [spec.name for spec in signature.attributes]
            assert stored.keys() - declared <= UNDECLARED, where
            if dialect == "pd_op":
                assert list(stored)[: len(declared)] == declared, where
            for spec in signature.attributes:
                assert is_stored_as(stored[spec.name], spec.kind), f"{spec.name} of {where}"
            checked.add((release, dialect))
    assert checked >= {(V33, "onednn_op"), *((release, "pd_op") for release in RELEASES[:4])}
