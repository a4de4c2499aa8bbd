"""Moving programs between Paddle releases."""

import json
from itertools import permutations

import pytest

import pirls
from dev import ROOT
from pirls.dialects import catalog
from pirls.dialects.compat.changes import change_of, name_in
from pirls.dialects.releases import RELEASES, release_named
from pirls.dialects.spelling import spell_attribute
from pirls.documents.conversion import convert
from pirls.documents.document import Document
from pirls.ir.attributes import from_plain

PAIRS = ROOT / "tests/data/pairs"
SAMPLES = {"bool": False, "i32": 1, "i64": 1, "f32": 0.5, "f64": 0.5, "str": "", "dtype": "float16"}
# What cannot move even with default attributes, no optional operands and unused results.
NEEDS_OTHER_OPERANDS = {"nanmedian_grad", "flash_attn_v3_varlen", "flash_attn_v3_varlen_grad"}


def sample(spec, implied):
    if (value := implied.get(spec.name, spec.default)) is None:
        value = () if spec.kind.endswith(("[]", "intarray")) else SAMPLES[spec.kind]
    if spec.kind.startswith("f64") and isinstance(value, float):
        value = 0.5
    return spell_attribute(from_plain(spec.kind, value), exact=True, expected=spec.kind)


def program(name, release, *, given=(), used=None, dtype="f16", **attributes):
    """One op of a release. `given` names its optional operands, and `used` the result that is read."""
    release = release_named(release)
    signature = catalog.lookup(name if "." in name else f"pd_op.{name}", release)
    tensor = f"tensor<2x{dtype}>"

    def type_of(port):
        return f"vec[{tensor}]" if port.kind.endswith("[]") else tensor

    lines, operands, types = [], [], []
    for number, port in enumerate(signature.operands):
        is_given = not port.optional or port.name in given
        operands.append(f"%{number}" if is_given else "<<NULL VALUE>>")
        types.append(type_of(port) if is_given else "<<NULL TYPE>>")
        if is_given:
            lines.append(f'(%{number}) = "custom_op.{port.name}" () {{}} : () -> {types[-1]}')
    values = {spec.name: sample(spec, {"do_gather": True}) for spec in signature.attributes} | attributes
    values["stop_gradient"] = f"[{','.join('true' for _ in signature.results)}]"
    lines.append(
        f"({', '.join(f'%{100 + n}' for n in range(len(signature.results)))}) = "
        f'"{signature.name}" ({", ".join(operands)}) {{{",".join(f"{k}:{v}" for k, v in values.items())}}} : '
        f"({', '.join(types)}) -> {', '.join(map(type_of, signature.results))}"
    )
    if used is not None:
        lines.append(f'() = "custom_op.sink" (%{100 + used}) {{}} : ({tensor}) -> ')
    return f"// pir version={release.version} trainable=true\n{{\n" + "\n".join(lines) + "\n}\n"


def moved(text, target, to="text"):
    return convert(Document(text), "m.pir", to=to, paddle=release_named(target))


def last_op(text):
    return [*Document(text).source.programs[0].walk()][-1]


def refusal(text, target):
    with pytest.raises(pirls.Error) as failure:
        moved(text, target)
    assert {finding.rule for finding in failure.value.findings} == {"cannot-migrate"}
    return [finding.message for finding in failure.value.findings]


def test_no_default_is_added_beside_an_unknown_attribute():
    [message] = refusal(program("repeat_interleave", "3.0", size="2"), "3.3")
    assert "needs `output_size`" in message
    assert "the unknown `size`" in message
    for harmless in ({"struct_name": '"/a/"'}, {"output_size": "(Int64)2", "size": "2"}):
        assert "output_size:" in moved(program("repeat_interleave", "3.0", **harmless), "3.3").text


def complaints(text):
    # A bug of the target release is no fault of the program.
    return {finding.rule for finding in pirls.check(pirls.loads(text))} - {"known-failure"}


@pytest.mark.parametrize(("source", "target"), [*permutations(RELEASES, 2)], ids=lambda release: release.name)
def test_every_changed_op_fits_the_target_and_comes_back_or_is_refused(source, target):
    changed = [name for name in catalog.op_names(source) if change_of(name, source, target)]
    assert len(changed) >= 12
    for name in changed:
        text = program(name, source.name, given=("out_w_grad", "out_v_grad"))
        after = catalog.lookup(name_in(name, source, target), target)
        required = [
            {port.name for port in side.operands if not port.optional}
            for side in (catalog.lookup(name, source), after)
        ]
        if required[0] != required[1] and name.removeprefix("pd_op.") in NEEDS_OTHER_OPERANDS:
            assert all(message.startswith(f"`{name}` ") for message in refusal(text, target.name))
            continue
        there = moved(text, target.name).text
        op = last_op(there)
        assert (op.name, len(op.operands)) == (after.name, len(after.operands))
        assert len(op.results) == len(after.results) == len(op.attributes["stop_gradient"].value), name
        assert set(op.attributes) == {"stop_gradient", *(spec.name for spec in after.attributes)}, name
        for spec in after.attributes:
            held = op.attributes[spec.name]
            assert held is from_plain(spec.kind, held.plain()), (name, spec.name)
        assert complaints(there) <= complaints(text), name
        if len(after.results) >= len(last_op(text).results):  # a dropped result takes its type with it
            assert moved(there, source.name).text == moved(text, source.name).text, name


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        (program("fused_moe", "3.0"), "3.1", "`pd_op.fused_moe` does not exist in Paddle 3.1"),
        (program("rms_norm", "3.3"), "3.2", "`pd_op.rms_norm` is another op in Paddle 3.2"),
        (program("repeat_interleave", "3.2", output_size=4), "3.1", "no attribute `output_size` in"),
        (program("moe_permute", "3.2", do_gather="false"), "3.1", "here it is false, not true"),
        (program("moe_permute", "3.3", used=4), "3.2", "no result `expert_indices`"),
        (program("nanmedian_grad", "3.0"), "3.3", "needs the operand `out`"),
        (program("eig_grad", "3.3", given=["out_v_grad"]), "3.2", "needs the operand `out_w_grad`"),
        (program("flashmask_attention_v2", "3.3", given=["block_mask"]), "3.2", "no operand `block_mask`"),
        (program("kthvalue", "3.1", k=2**31), "3.0", "cannot hold 2147483648"),
        (program("pool2d", "3.3", strides=f"[1,{2**31}]"), "3.0", "takes `strides` as i32[]"),
        (program("pad3d", "3.3", pad_value="1e+300"), "3.2", "cannot hold 1e+300"),
        (program("group_norm", "3.3", epsilon="1e-300"), "3.2", "cannot hold 1e-300"),
        (program("weight_dequantize", "3.0", dtype="bf16"), "3.1", "it is float16, not bfloat16"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_refusals(text, target, message):
    (only,) = refusal(text, target)
    assert message in only


def test_one_cause_is_one_finding_with_a_count():
    text = '// pir version=1\n{\n(%0) = "pd_op.fused_moe" () {} : () -> f32\n'
    text += '(%1) = "pd_op.fused_moe" () {} : () -> f32\n}'
    (only,) = refusal(text, "3.3")
    assert "(2 ops; the first is here)" in only


def test_the_largest_integer_fits():
    assert last_op(moved(program("kthvalue", "3.1", k=2**31 - 1), "3.0").text).attributes["k"].kind == "i32"


@pytest.mark.parametrize("scale", ["[2,0.1]", "[2,0.5]", "[]"])
def test_a_narrowed_scale_that_keeps_the_result_is_no_warning(scale):
    result = moved(program("bilinear_interp", "3.3", scale=scale), "3.2")
    assert result.warnings == []
    assert last_op(result.text).attributes["scale"] is from_plain("f32[]", json.loads(scale))


@pytest.mark.parametrize(
    ("source", "target", "rules"),
    [("3.0", "3.1", ["changed-behavior"]), ("3.3", "3.0", ["changed-behavior"]), ("3.1", "3.3", [])],
)
def test_another_rounding_is_a_warning(source, target, rules):
    assert [warning.rule for warning in moved(program("round", source), target).warnings] == rules


def test_the_old_rms_norm_is_renamed():
    assert last_op(moved(program("rms_norm", "3.0"), "3.3").text).name == "pd_op.fused_rms_norm_quant"


def test_weight_dequantize_gives_the_dtype_of_its_scale():
    old = moved(program("weight_dequantize", "3.1", dtype="bf16"), "3.0").text
    assert last_op(old).attributes["out_dtype"].value == "bfloat16"
    assert "out_dtype" not in last_op(moved(old, "3.3").text).attributes


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        (program("instance_norm_grad", "3.3", given=["bias"]), "3.0", "x - saved_mean saved_variance y_grad"),
        (program("instance_norm_grad", "3.0"), "3.1", "x - - saved_mean saved_variance y_grad"),
        (
            program("flash_attn_v3_varlen", "3.1", given=["q_v_", "v_descale_"]),
            "3.2",
            "q k v cu_seqlens_q cu_seqlens_k - - q_v_ - - v_descale_",
        ),
    ],
    ids=["dropped", "added", "renamed"],
)
def test_operands_move_by_name(text, target, expected):
    operands = last_op(moved(text, target).text).operands
    assert " ".join(v.op.name.removeprefix("custom_op.") if v else "-" for v in operands) == expected


@pytest.mark.parametrize("path", sorted(PAIRS.glob("3.0.0/*.json")), ids=lambda path: path.stem)
def test_a_real_model_goes_there_and_back_as_text_and_as_json(path):
    original = path.read_text(encoding="utf-8")
    as_json, as_text = (moved(original, "3.3", to).text for to in ("json", "text"))
    assert moved(as_text, "3.3", "json").text == as_json
    assert complaints(as_json) == complaints(original)
    for there in (as_json, as_text):
        assert moved(there, "3.0", "json").text == original


@pytest.mark.filterwarnings("ignore:.*(assumed|rounded)-")
@pytest.mark.parametrize("name", ["lenet.json", "lenet.pir"])
def test_a_downgrade_equals_the_older_releases_export(name):
    ours = pirls.dumps(pirls.load(PAIRS / "3.3.1" / name, from_paddle="3.3"), paddle="3.0")
    assert ours == (PAIRS / "3.0.0/lenet.json").read_text(encoding="utf-8")


def test_the_api_leaves_its_program_as_it_is():
    path = PAIRS / "3.0.0/lenet.json"
    model = pirls.load(path)
    assert '"version":4' in pirls.dumps(model, paddle="3.3")
    assert pirls.dumps(model) == path.read_text(encoding="utf-8")
