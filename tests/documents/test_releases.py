"""What a model computes on another release, and which releases load it."""

import json
import warnings

import pytest

import pirls
from dev import ROOT
from pirls.base.spans import Span
from pirls.dialects.releases import release_named
from pirls.documents.conversion import convert
from pirls.documents.document import Document, Options
from pirls.documents.summary import summarise
from pirls.ir.attributes import to_f32
from tests.lint.written import given, op, text_of

CASES = ROOT / "tests/data/cases"
ALL = ["3.0", "3.1", "3.2", "3.3"]


def case(name):
    return (CASES / name).read_text(encoding="utf-8")


def summary(text):
    return summarise(Document(text), "model")


def converted(text, target):
    return convert(Document(text), "model", to="json", paddle=release_named(target))


def checked(text, target=None):
    found = pirls.check(pirls.loads(text), paddle=target)
    return [each for each in found if each.severity != "hint" and "oneDNN" not in each.message]


def verdicts(text, target=None):
    return [(each.rule, each.severity) for each in checked(text, target)]


def resizing(scale, version, size=-1, method="nearest", aligned="false", out=-1):
    attributes = (
        f'align_corners:{aligned},align_mode:0,data_format:"NCHW",interp_method:"{method}",'
        f"out_d:-1,out_h:-1,out_w:-1,scale:[1.0,{scale!r}]"
    )
    x = f"tensor<1x1x1x{size}xf32>"
    null = ", <<NULL TYPE>>" * 3
    line = (
        f'(%1) = "pd_op.{method}_interp" (%0{", <<NULL VALUE>>" * 3}) {{{attributes}}} '
        f": ({x}{null}) -> tensor<1x1x1x{out}xf32>"
    )
    return f"// pir version={version}\n" + text_of(given(f"%0:{x}"), line)


def scale_of(text):
    [*_, scale] = (
        entry
        for entry in json.loads(text)["program"]["regions"][0]["blocks"][0]["ops"][1]["A"]
        if entry["N"] == "scale"
    )
    return scale["AT"]["D"][-1]["D"]


@pytest.mark.parametrize("scale", [0.7, 0.9, 1.1, 0.5, 2.0, 1 / 3])
def test_a_scale_keeps_every_size_and_the_step_up_and_down(scale):
    old = to_f32(scale)
    up = converted(resizing(scale, 1), "3.3")
    new = scale_of(up.text)
    assert all(int(size * new) == int(to_f32(size * old)) for size in range(1, 16_385))
    assert to_f32(1 / new) == to_f32(1 / old)
    down = converted(up.text, "3.0")
    assert (scale_of(down.text), up.warnings, down.warnings) == (old, [], [])


@pytest.mark.parametrize(("scale", "version", "target"), [(1.3, 1, "3.3"), (0.7, 4, "3.0")])
@pytest.mark.parametrize("size", [10, 90, 170])
def test_where_no_scale_keeps_all_sizes_the_declared_one_is_kept(scale, version, target, size):
    text, [warning] = converted(resizing(scale, version, size), target)
    assert warning.rule == "changed-behavior"
    assert "no scale keeps the result" in warning.message
    f32, f64 = (to_f32(scale), scale_of(text)) if version == 1 else (scale_of(text), scale)
    assert int(to_f32(size * f32)) == int(size * f64)


def test_an_unconverted_scale_is_reported_only_where_it_matters():
    [found] = checked(case("interp_scale.json"), "3.3")
    assert found.rule == "misread-op"
    assert "a size of 10 into 7 in Paddle 3.0, and into 6 in 3.3; run `pirls convert" in found.message
    assert checked(case("interp_scale.json"), "3.2") == checked(resizing(2.0, 1), "3.3") == []


@pytest.mark.parametrize(("value", "count"), [(0.7, 1), (2, 0)])
def test_a_scale_tensor_is_reported(value, count):
    full = op("full", "%s:1xf32", "", f"dtype:float32,place:Place(cpu),shape:[1],value:{value}")
    text = resizing(2.0, 1).replace("<<NULL VALUE>>)", "%s)").replace("<<NULL TYPE>>)", "tensor<1xf32>)")
    found = converted(text.replace("(%1) =", f"{full}\n(%1) ="), "3.3").warnings
    assert [each.rule for each in found] == ["changed-behavior"] * count


def test_only_nearest_grid_sampling_changed():
    text = case("grid_sample_30.json")
    assert [each.rule for each in converted(text, "3.3").warnings] == ["changed-behavior"]
    assert verdicts(text, "3.2") == [("misread-op", "warning")]
    assert (
        converted(text, "3.1").warnings
        == converted(text.replace("nearest", "bilinear"), "3.3").warnings
        == []
    )


@pytest.mark.parametrize(("dtype", "rules"), [("f32", ["changed-behavior"]), ("i64", [])])
def test_integers_hold_no_nan(dtype, rules):
    x = f"%0:2x{dtype}"
    text = "// pir version=1\n" + text_of(given(x), op("maximum", f"%1:2x{dtype}", f"{x} {x}"))
    assert [each.rule for each in converted(text, "3.1").warnings] == rules


@pytest.mark.parametrize("name", ["m.ort", "M.ORT", "inference.pdiparams", "m.nb", "m.tflite"])
def test_another_formats_extension_is_refused(name):
    with pytest.raises(pirls.Error, match=rf"cannot write {name}: .* not a PIR program; (write|export)"):
        pirls.save(pirls.loads(case("newer_op.json")), name)


def test_an_op_that_is_newer_than_its_file():
    text = case("newer_op.json")
    assert summary(text).loads_on == summary(text).converts_to == ALL[1:]
    assert verdicts(text, "3.0") == [("unknown-op", "error")]
    assert verdicts(text, "3.1") == verdicts(converted(text, "3.3").text) == []
    with pytest.raises(pirls.Error, match=r"masked_fill` does not exist in Paddle 3\.0"):
        converted(text, "3.0")


def test_version_0_is_an_error_that_converting_cures():
    text = case("version0.json")
    [found] = checked(text)
    assert (found.rule, text[found.column - 1]) == ("unversioned-model", "0")
    assert '"map::at"' in found.message
    assert (summary(text).version, summary(text).loads_on, summary(text).converts_to) == (0, [], ALL)
    cured, [warning] = converted(text, "3.0")
    assert (cured, warning.rule) == (text.replace('"version":0', '"version":1'), "assumed-release")


@pytest.mark.parametrize(("folder", "version"), [("3.0.0", 1), ("3.3.1", 2)])
def test_version_0_is_settled_by_the_kinds_of_attributes(folder, version):
    model = json.loads((ROOT / "tests/data/pairs" / folder / "lenet.json").read_bytes())
    model["base_code"]["version"] = 0
    with warnings.catch_warnings(record=True):
        warnings.simplefilter("always")
        written = pirls.dumps(pirls.loads(json.dumps(model)))
    assert json.loads(written)["base_code"]["version"] == version


def test_a_constant_needs_a_parameter_of_its_name():
    text = case("constant_unloadable.pir")
    [found] = checked(text)
    assert '"Cannot find constant_folding@_1 in scope"' in found.message
    assert found.severity == "error"
    assert [each.severity for each in checked(pirls.dumps(pirls.loads(text)))] == ["error"]
    assert summary(text).loads_on == []
    for sound in (text.replace("constant_folding@_1", "w"), text.replace("(%x, %c)", "(%x, %w)")):
        assert (checked(sound), summary(sound).loads_on) == ([], ALL)
    assert checked(text.partition("\n")[2]) == []  # as Paddle prints it while it runs


def test_an_output_with_an_inputs_name_runs_only_on_the_oldest_release():
    text, rule = case("fetch_inname.pir"), "output-named-as-input"
    assert [verdicts(text, target) for target in (None, "3.0", "3.1")] == [
        [(rule, "warning")],
        [],
        [(rule, "error")],
    ]
    assert summary(text).loads_on == ["3.0"]
    assert [each.rule for each in converted(text, "3.3").warnings] == [rule]


def test_renaming_the_input_ends_the_clash():
    document = Document(case("fetch_inname.pir"), Options(paddle=release_named("3.3")))
    assert len(document.diagnostics()) == 1
    column = document.source.lines[3].index('"x"') + 1
    document.edit(Span(3, column, 3, column + 1), "y")
    assert document.diagnostics() == []


def test_lowered_ops_go_by_their_own_names():
    found = summary(case("lowered.pir"))
    ports = [port[:3] for port in (*found.inputs, *found.outputs)]
    assert ports == [("pixels", "float32", (2, 9)), ("result", "float32", (9,))]
    assert (found.parameters, found.op_counts["pd_op.data"]) == ((1, 9, 36), 1)
