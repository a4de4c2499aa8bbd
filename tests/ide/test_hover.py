import json
import re
from pathlib import Path

import pytest

from pirls.documents.document import Document
from pirls.ide.description import Code, as_markdown
from pirls.ide.hover import hover_at
from tests.ide.marked import marked

PAIRS = Path(__file__).parents[1] / "data" / "pairs" / "3.3.1"
HEADER = "// pir version=4 trainable=true"
DATA = '(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>'


def hover(source):
    fixture = marked(source)
    found = hover_at(Document(fixture.text), *fixture.cursor)
    if fixture.spans:
        assert [found.span] == fixture.spans
    return found and as_markdown(found.description)


def program(*lines):
    return "\n".join([HEADER, "{", *lines, "}"])


def check(source, *expected):
    shown = hover(source)
    for piece in expected:
        assert piece in shown


def of_type(type):
    return program(f'(%0) = "custom_op.make" () {{}} : () -> {type}')


def saved(name, marked_piece):
    """A file that Paddle wrote, with the cursor in the first occurrence of a piece."""
    text = (PAIRS / f"{name}.json").read_text(encoding="utf-8")
    return text.replace(marked_piece.replace("$0", ""), marked_piece, 1)


def test_a_tensor():
    source = program(
        '(%0) = "custom_op.make" () {} : () -> ten$0sor<32x16xf32>',
        "                                      ^^^^^^^^^^^^^^^^^^^",
    )
    assert hover(source).split("\n\n") == [
        "```pir\ntensor<32x16xf32>\n```",
        "**dense tensor**: A tensor with every element stored. A negative dim is unknown until run time.",
        "A type of dialect `builtin`, id `0.t_dtensor`. "
        "`D` lists `dtype`, `dims`, `layout`, `lod`, `offset`.",
        "Rank 2, 512 elements, 2,048 bytes (2.0 KiB).",
        '```json\n{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[32,16],"NCHW",[],0]}\n```',
    ]


@pytest.mark.parametrize(
    ("type", "expected"),
    [
        ("$0tensor<b>", "Rank 0, 1 element, 1 byte."),
        ("$0tensor<-1x3xi64>", "Rank 2, 3 elements, 24 bytes, times the unknown dim."),
        ("$0tensor<-1x0xf32>", "Rank 2, 0 elements, 0 bytes."),
        ("$0tensor<9999999999x9999999999xf32>", "more elements than Paddle can count"),
        ("tensor<2x$0bf16>", "2 bytes an element."),
        ("vec[tensor<1xf32>,$0tensor<5xf16>]", "5 elements, 10 bytes"),
        ("$0pd_op.tensor_array<f32>", "dialect `pd_op`, id `1.t_dense_tensor_array`"),
        ("$0pd_op.sparsecootensor<4x4xf32>", "If it were dense: 16 elements"),
        ("$0<<NULL TYPE>>", '{"#":"NULL"}'),
        ("$0tensor<2xundefined>", "It has no JSON form."),
        ("$0acme.tile<4>", "A type that pirls does not know."),
    ],
)
def test_types(type, expected):
    check(of_type(type), expected)


@pytest.mark.parametrize(
    ("op", "attribute", "node"),
    [
        ("pd_op.full", "shape:$0[2,3]", '{"#":"1.a_intarray","D":[2,3]}'),
        ("pd_op.full", "place:$0Place(gpu:1)", '{"#":"1.a_place","D":[2,1,""]}'),
        ("pd_op.full", "value:$0-inf", '{"#":"0.a_f64","VD":"-INF"}'),
        ("pd_op.scale", "bias:$00.9", '{"#":"0.a_f32","D":0.8999999761581421}'),
        ("pd_op.transpose", "perm:$0[1]", '{"#":"0.a_array","D":[{"#":"0.a_i32","D":1}]}'),
        ("pd_op.pool2d", "strides:[1,$02]", '{"#":"0.a_i64","D":2}'),
        ("builtin.parameter", "persistable:$0[true]", "1"),
        ("builtin.parameter", 'parameter_name:$0"w"', '"w"'),
    ],
)
def test_an_attribute_shows_the_json_it_becomes(op, attribute, node):
    check(program(f'(%0) = "{op}" () {{{attribute}}} : () -> tensor<f32>'), f"```json\n{node}\n```")


def test_an_attribute_that_is_never_saved():
    shown = hover(program('() = "pd_op.relu" () {op_device:$0"cpu"} : () -> '))
    assert shown.endswith("Paddle does not save `op_device` in JSON.")


def test_an_op():
    check(
        program(
            DATA,
            '(%1) = "pd_op.re$0lu_" (%0) {} : (tensor<2xf32>) -> tensor<2xf32>',
            "       ^^^^^^^^^^^^^^^",
        ),
        "Replaces negative elements with zero.\n\n```text\npd_op.relu_(\n  x = %0: tensor<2xf32>\n",
        "out = %1: tensor<2xf32>",
        "id `1.relu_`. As in Paddle 3.3.",
        "In place: `out` overwrites `x`.",
        "\n\nInterfaces: ",
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pd_op.reul", "Paddle 3.3 has no such op."),
        ("custom_op.mine", "A user's C++ op."),
        ("acme.thing", "a dialect that pirls does not know"),
        ("builtin.combine", "Packs its operands"),
    ],
)
def test_ops_without_signatures(name, expected):
    check(program(f'() = "$0{name}" () {{}} : () -> '), expected)


@pytest.mark.parametrize(("version", "kind"), [(1, "i32"), (4, "i64")])
def test_an_attribute_name_follows_the_release(version, kind):
    source = program(
        '(%0) = "pd_op.pool2d" () {str$0ides:[1,1]} : () -> tensor<f32>',
        "                          ^^^^^^^^^",
    )
    check(source.replace("version=4", f"version={version}"), f"strides: {kind}[]", f"`0.a_{kind}`")


def test_values_beside_a_broken_line():
    check(
        program(
            DATA,
            '(%1) = "pd_op.relu" (%0 {',
            '(%2) = "pd_op.relu" (%$00) {} : (tensor<2xf32>) -> tensor<2xf32>',
            "                     ^^^^",
        ).replace("%0 {", "%0 ?"),
        "%0: tensor<2xf32>",
        "Result `out` of `pd_op.data`.",
    )
    check(program('() = "cf.yield" ($0%9) {} : (tensor<f32>) -> '), "`%9` is not defined here.")


def test_a_block_argument():
    text = (PAIRS / "branches.pir").read_text(encoding="utf-8")
    check(text.replace("%arg_1", "$0%arg_1", 1), "%arg_1: tensor<-1x4x6x6xf32>", "argument of `pd_op.while`")


def test_nothing_on_comments_or_blanks():
    assert hover(program(DATA + " // tensor<$02xf32>")) is None
    assert hover(program("  $0  " + DATA)) is None
    assert hover("$0") is None


@pytest.mark.parametrize(
    ("piece", "expected"),
    [
        ('"0.t_dt$0ensor"', ["tensor<10xf32>", "Rank 1, 10 elements, 40 bytes."]),
        ('"0.t_$0f32"', ["32-bit float"]),
        ("[84,$010]", ["The `dims` of:", "tensor<84x10xf32>"]),
        ('"1.a_int$0array"', ["IntArray", "```pir\n[-1,1,28,28]\n", "dialect `pd_op`"]),
        ('"$0TT"', ["`TT`: The value's type."]),
        ('"$0OA"', ["results", "`persistable`, `stop_gradient`, `trainable`"]),
        ('"A":[0,1,$01,', ["The parameter's `need_clip`."]),
        ('"version":$04', ["4 is Paddle 3.3"]),
        ('"$0p"', ["builtin.parameter", "id `p`"]),
        ('"1.con$0v2d"', ["filter = ", "id `1.conv2d`"]),
        ('"N":"$0groups"', ["An attribute of `pd_op.conv2d`"]),
        ('"I":[{"%":$032}]', ["value 32: tensor<-1x10xf32>", "`pd_op.add`"]),
    ],
)
def test_json(piece, expected):
    check(saved("lenet", piece), *expected)


def test_json_with_a_bad_payload_still_explains_the_id():
    source = saved("lenet", '"1.a_int$0array"').replace("[-1,1,28,28]", '"wide"')
    check(source, "IntArray", "Its payload cannot be read.")


@pytest.mark.parametrize("name", ["rare", "distributed_live", "sparse_live", "dtypes_live", "strings"])
def test_every_id_shows_the_json_that_paddle_wrote(name):
    text = (PAIRS / f"{name}.json").read_text(encoding="utf-8")
    document = Document(text)
    ids = list(re.finditer(r'\{"#":"(\d\.[ta]_\w+|NULL)"', text))
    assert ids
    for id in ids:
        _, end = json.JSONDecoder().raw_decode(text, id.start())
        assert hover_at(document, 0, id.start(1)).description[-1] == Code("json", text[id.start() : end])


def test_a_files_text_stays_text():
    shown = hover(program('() = "custom_op.a" () {note:$0"``` **a** <b>"} : () -> '))
    assert shown.startswith('````pir\n"``` **a** <b>"\n````')
    shown = hover(program('() = "custom_op.$0`[a](b)`" () {} : () -> '))
    assert "id `` 3.`[a](b)` ``." in shown


def test_a_long_payload_is_cut():
    shown = hover(program(f'() = "custom_op.a" () {{note:$0"{"a" * 50_000}"}} : () -> '))
    assert "… (cut from 50,002 characters)" in shown
    assert len(shown) < 4000
