import pytest

from pirls.base.spans import Span
from pirls.dialects import catalog
from pirls.dialects.releases import DATA, RELEASES
from pirls.documents.document import Document
from pirls.documents.summary import summarise
from pirls.ide.description import as_markdown
from pirls.ide.hints import hints_in
from pirls.ide.hover import hover_at
from pirls.ide.navigation import definition_at
from pirls.ide.outline import outline
from tests.lint.written import given, kernel, op, text_of


def data(value):
    name, type = value[1:].split(":")
    shape = ",".join(type.split("x")[:-1])
    return op("data", value, "", f'dtype:float32,name:"{name}",place:Place(cpu),shape:[{shape}]')


def spread(name, mapping, partial=""):
    mesh = "mesh_shape:[2,2],process_ids:[0,1,2,3]"
    return f"%{name}:pd_dist.tensor<8x16xf32,{mesh},dims_mappings:{mapping}{partial}>"


X, Y = "%x:gpu_tensor<2x3xf32>", "%y:gpu_tensor<2x3xf32>"
LOWERED = text_of(given(X), kernel("relu_", Y, X, 'kernel_name:"relu"'))
SPLIT, WHOLE = spread("a", "[0,-1]", ",partial(1,SUM)"), spread("b", "[-1,-1]")
DISTRIBUTED = text_of(given(SPLIT), op("dist_op.reshard", WHOLE, SPLIT))
TRAINING = text_of(
    data("%w:2x2xf32"),
    data("%rate:1xf32"),
    data("%master:2x2xf32"),
    op("cf.stack_create", "%s:cf.stack %in:cf.inlet %out:cf.outlet"),
    op("transpose", "%t:2x2xf32", "%w:2x2xf32", "perm:[1,0]"),
    op("sin", "%y:2x2xf32", "%t:2x2xf32"),
    op("cf.tuple_push", "", "%in:cf.inlet %t:2x2xf32"),
    op("cf.tuple_pop", "%kept:2x2xf32", "%out:cf.outlet"),
    op("sin_grad", "%dt:2x2xf32", "%kept:2x2xf32 %y:2x2xf32"),
    op("transpose_grad", "%dw:2x2xf32", "%dt:2x2xf32", "perm:[1,0]"),
    op(
        "sgd_",
        "%p:2x2xf32 %q:2x2xf32",
        "%w:2x2xf32 %rate:1xf32 %dw:2x2xf32 %master:2x2xf32",
        "multi_precision:true",
    ),
)
POOLING = text_of(op("pool2d", "", "", 'pooling_type:"avg"'))


def at(text, word):
    before = text[: text.index(word) + 1]
    return Document(text), before.count("\n"), len(before.rpartition("\n")[2])


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        (LOWERED, "relu_(", "Replaces negative elements with zero."),
        (LOWERED, "relu_(", "Lowered to the kernel `relu`"),
        (LOWERED, "gpu_tensor", "A dense tensor on `gpu`.\n\nRank 2, 6 elements"),
        (LOWERED, "kernel_name", "The kernel that runs the op."),
        (LOWERED, "%x", "Overwritten in place by `pd_op.relu_` on line 3."),
        (DISTRIBUTED, "reshard", "%a: f32[8/d0, 16] partial(d1)"),
        (DISTRIBUTED, "reshard", "`d0`, it was split along axis 0, and becomes replicated."),
        (DISTRIBUTED, "reshard", "`d1`, it was partial, and becomes replicated."),
        (TRAINING, "sin_grad", "Its forward op is `pd_op.sin` on line 7."),
        (TRAINING, "perm", "For each axis of the result"),
        (POOLING, "pooling_type", "- `max`: its largest element"),
        (POOLING, "avg", "`avg`: its mean."),
    ],
)
def test_hover(text, word, expected):
    assert expected in as_markdown(hover_at(*at(text, word)).description)


@pytest.mark.parametrize(("word", "unwanted"), [("relu_(", "InferMeta"), ("%y", "Overwritten")])
def test_what_hover_leaves_out(word, unwanted):
    assert unwanted not in as_markdown(hover_at(*at(LOWERED, word)).description)


def test_hints_on_a_kernel():
    labels = [hint.label for hint in hints_in(Document(LOWERED), Span(2, 0, 3, 0))]
    assert sorted(labels) == [": f32[2, 3] on gpu", "= x", "x:"]


@pytest.mark.parametrize(
    ("word", "line"), [("sin_grad", 6), ("transpose_grad", 5), ("tuple_pop", 7), ("%kept", 5)]
)
def test_going_to_the_forward_pass(word, line):
    assert definition_at(*at(TRAINING, word)).line == line


def test_the_phases_of_training():
    phases = [(each.name, each.span.line) for each in outline(Document(TRAINING).source)[1:]]
    assert phases == [("Forward", 4), ("Backward", 9), ("Update", 11)]


def test_a_summary_of_training_has_no_targets_and_no_optimizer_state():
    summary = summarise(Document(TRAINING), "train.pir")
    assert ([each.name for each in summary.inputs], summary.targets) == (["w"], {})


def test_an_attribute_that_is_explained_for_one_op_is_that_ops():
    keys = (line.split()[0].partition("=")[0] for line in (DATA / "attributes.txt").read_text().splitlines())
    for name, attribute in (key.split(".") for key in keys if "." in key):
        assert attribute in [spec.name for spec in catalog.lookup(f"pd_op.{name}", RELEASES[-1]).attributes]
