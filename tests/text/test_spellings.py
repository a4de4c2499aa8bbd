import pytest

from pirls.documents.conversion import convert
from pirls.documents.document import Document
from pirls.text.parsing.fast_path import quick_statement
from pirls.text.parsing.parts import parsed_parts
from pirls.text.parsing.statements import parse_statement
from tests.text.test_round_trips import meaning

T = "tensor<2xf32>"
DATA = f'(%0) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[2]}} : () -> {T}'
YIELD = f'() = "cf.yield" (%0) {{}} : ({T}) -> '


def read(*lines):
    document = Document("\n".join(["{", DATA, *lines, "}", ""]))
    assert [found for found in document.diagnostics() if found.severity == "error"] == []
    for line in lines:
        parsed_parts(line)
        if quick := quick_statement(line):
            assert meaning(quick) == meaning(parse_statement(line))
    return document


def modernised(document, style="exact"):
    text = convert(document, "input", to="text", style=style).text
    assert [found for found in Document(text).diagnostics() if found.severity == "error"] == [], text
    return text


@pytest.mark.parametrize(
    "name",
    ["", "/", "/a/b/", "a b", "x@GRAD", "@EMPTY@", "0.tmp_1", "ij,jk->ik", "gpu:0", "a//b", "12", "输入"],
)
@pytest.mark.parametrize("layout", ["{{col:0,name:{}}}", "{{name:{},col:0}}"])
def test_a_string_of_2023_has_no_quotes(name, layout):
    document = read(f'(%1) = "pd.feed" () {layout.format(name)} : () -> {T}')
    assert f'"pd_op.feed" () {{col:0,name:"{name}"}}' in modernised(document)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            '"pd.matmul" (%0, %0) {transpose_y:0,transpose_x:1} : (T, T) -> tensor<f32>',
            "x:true,transpose_y:false",
        ),
        ('"pd.transpose" (%0) {perm:array[(Int32)0]} : (T) -> T', "{perm:[0]}"),
        ('"pd.cast" (%0) {dtype:(pd.DataType)float32} : (T) -> pd.T', "{dtype:float32} : (T) -> T"),
        ('"pd.transpose" (%0)\n{perm : array[0],\n a : /b } : (T) -> T', '{a:"/b",perm:[0]}'),
        ('"pd_op.transpose" (%0) {perm:[(Int64)0]} : (builtin.T) -> builtin.T', "{perm:[0]}"),
        ('"pd_op.full" () {value:(Float)0.1} : () -> pd_op.T', "{value:0.1}"),
        ('"builtin.combine" (%0) {} : (T) -> vec<T>', "-> vec[T]"),
        ('"builtin.get_parameter" () {parameter_name:w} : () -> T', '.parameter" () {parameter_name:"w"}'),
        ('"pd_op.exp" (%0) {is_persisable:[false]} : (T) -> T', "{persistable:[false]}"),
        ('"builtin.constant" () {value:IntArray[3]} : () -> tensor<0x<<NULL TYPE>>>', "[3]}"),
        (
            '"phi.kernel" (%0) {kernel_key:<backend:CPU|dtype:float32>,op_name:pd.exp} : (T) -> cpu_T',
            '"pd.exp"',
        ),
    ],
)
def test_an_older_spelling_makes_a_fragment_and_is_modernised(old, new):
    old, new = (text.replace("T)", f"{T})").replace("T,", f"{T},") for text in (old, new))
    old, new = (text.replace("<T>", f"<{T}>").replace("[T]", f"[{T}]") for text in (old, new))
    old, new = (text[:-1] + T if text.endswith("T") else text for text in (old, new))
    document = read("(%1) = " + old)
    assert document.source.programs[0].fragment
    assert new in modernised(document)
    modernised(document, "paddle")


@pytest.mark.parametrize(
    "rest",
    [
        "...",
        "(%0) ...",
        "(%0) {} ...",
        "(%0) {} : ...",
        "(...) {...} : (...) -> ...",
        f"(%0) ... : ({T}) -> {T}",
        f"(%0) ... -> {T}",
        f"(%0) {{}} : ... -> {T}",
        "(%0) {} : (tensor<...>) -> tensor<2x…xf32>",
        f"(%0) {{}} : ({T}) -> vec[{T},...]",
        f"(%0) {{a:...,b:[1,2,...],c:(Int32)...}} : ({T}) -> {T}",
        "(%0) {stop_gradient:[tr...",
        '(%0) {name:"ab...',
        "(%0) {a:1} : (tensor<2x...",
        "(%0, ...",
        f"(%0) {{a:1 ... b:2}} : ({T}) -> {T}",
        f"(%0) {{a:Place(...),b:2...}} : ({T}) -> {T}",
        f"(%0) {{}} -> {T} {{ ... }} else {{ ... }}",
        f"(%0) {{a:...}} : ({T}) -> {T}",
        f"(%0) {{a:[1,...]}} : ({T}) -> {T}",
        f"(%0) {{a:1,...}} : ({T}) -> {T}",
    ],
)
def test_any_part_of_an_op_can_be_elided(rest):
    document = read(f'(%1) = "pd_op.exp" {rest}', f'(%2) = "pd_op.exp" (%1) {{}} : ({T}) -> {T}')
    (program,) = document.source.programs
    _, elided, user = program.block.ops
    assert program.fragment
    assert user.operands[0] is elided.results[0]
    assert "NULL" not in modernised(document)


@pytest.mark.parametrize("line", ["......(省略)", "... 200 more ops ...", "… // later"])
def test_an_elision_can_have_a_remark(line):
    assert read(line).source.programs[0].fragment


@pytest.mark.parametrize(
    ("lines", "regions"),
    [
        ([f"(%1) = pd_op.if (%0) -> {T}{{", YIELD, "} else {", YIELD, "}"], 2),
        ([f"(%1) = cinn_op.fusion () -> {T} {{", YIELD, "}"], 1),
        ([f'(%1) "pd_op.while" (%0) -> {T}{{', YIELD, "} do {", YIELD, "}"], 2),
        (['(%1) = "pd_op.while"(%0) [%0] { ', "^%arg0", YIELD, "}"], 1),
        (['(%1) = "pd_op.while" (cond=%0, inputs=%0, ...) {', "^%arg_0, ...", YIELD, "}"], 1),
        (['(%1) = "pd_op.if" (%0) ... {', YIELD, "} else {", "...", "}"], 2),
    ],
)
def test_older_and_shortened_regions(lines, regions):
    document = read(*lines)
    assert len(document.source.programs[0].block.ops[1].regions) == regions
    modernised(document)


def test_symbolic_shapes_and_op_ids_do_not_make_a_fragment():
    shapes = " { (shape[Mul(S0, 1 / (4))], data[NULL]) }\t(op_12)"
    group = f'(%1) = "cinn_op.group" [id:3] () -> {T} {{'
    document = read(group, YIELD + " {  }\t(op_4)", "}" + shapes, DATA.replace("%0", "%2") + shapes)
    (program,) = document.source.programs
    assert (len(program.block.ops), program.fragment) == (3, False)


@pytest.mark.parametrize("attributes", ["{name:}", "{name:a b}", "{name:/a}"])
def test_a_string_of_today_needs_its_quotes(attributes):
    document = Document(f'{{\n(%0) = "pd_op.feed" () {attributes} : () -> {T}\n}}\n')
    assert [found.severity for found in document.source.errors()] == ["error"]


@pytest.mark.parametrize(
    "value", ["(fn_exp_add)", "(0)", "(shape_data)shape[S0, 3], data[NULL]", "[Replicate(), Shard(dim=0)]"]
)
def test_other_dialects_values_are_kept_as_written(value):
    attributes = f"{{a:{value},b:{value}}}"
    assert attributes in modernised(read(f'() = "my.op" () {attributes} : () -> '))


def test_converting_says_that_an_elided_part_is_lost():
    document = read(f'(%1) = "pd_op.exp" (%0) {{...}} : ({T}) -> {T}')
    assert any("`...`" in warning.message for warning in convert(document, "input", to="json").warnings)


def test_only_a_fragment_with_errors_stays_one():
    assert "..." not in modernised(read(f'(%1) = "pd.exp" (%0) {{}} : ({T}) -> {T}'))
    assert "..." in modernised(read(f'(%1) = "pd.exp" (%9) {{}} : ({T}) -> {T}'))
