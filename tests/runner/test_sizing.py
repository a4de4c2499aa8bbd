"""Which sizes `run` and `compare` choose."""

from pathlib import Path

import pytest

import pirls
from pirls.lint.rules.sizes import NO_SIZE_WORKS, ONLY_TINY_SIZES
from pirls.runner.feed import Wishes, choose_feed, free_dims, second_types, types_of
from pirls.runner.sizing import Sizing
from pirls.runner.subject import Subject
from pirls.transform.building import tensor_type

MULTIPLES_OF_40 = Path(__file__).parents[1] / "data" / "cases" / "multiples_of_40"


def types(**shapes):
    return {name: tensor_type("float32", dims) for name, dims in shapes.items()}


def model(path, body, **shapes):
    program = pirls.loads("// pir version=4 trainable=true\n{\n}")

    def op(kind, *operands, **attributes):
        return program.insert(kind, operands, attributes).results[0]

    inputs = [op("data", name=name, shape=dims, dtype="float32") for name, dims in shapes.items()]
    op("fetch", body(op, *inputs), name="out")
    pirls.save(program, path)
    return path


def chosen(*paths, **shapes):
    """The first size and the second, and the notes on faults."""
    subjects, wishes, notes = [Subject(str(path)) for path in paths], Wishes(shapes, {}, 0), []
    declared = subjects[0].inputs
    first = types_of(choose_feed(subjects, declared, None, wishes, notes.append))
    second = next(Sizing(subjects[:1], declared).resized(first, free_dims(declared, wishes), ()))
    dims = ([type.dims for type in each.values()] for each in (first, second))
    return *dims, [note for note in notes if not note.startswith("made up")]


def down_and_up(stride, is_ceiled):
    def body(op, x):
        small = op("pool2d", x, [stride] * 2, strides=[stride] * 2, pooling_type="max", ceil_mode=is_ceiled)
        return op("add", x, op("tile", small, [1, 1, stride, stride]))

    return body


def of_halves(op, x):
    halved = op("pool2d", x, [2, 2], strides=[2, 2], pooling_type="max", ceil_mode=True)
    return down_and_up(16, True)(op, halved)


@pytest.mark.parametrize(
    ("body", "first", "second"),
    [
        (lambda op, x: op("relu", x), (1, 3, 64, 64), (2, 3, 97, 129)),
        (down_and_up(32, False), (1, 3, 64, 64), (2, 3, 96, 128)),
        (down_and_up(224, True), (1, 3, 224, 224), (2, 3, 448, 448)),
        (of_halves, (1, 3, 64, 64), (2, 3, 95, 127)),
        (lambda op, x: op("matmul", x, x), (1, 3, 64, 64), (2, 3, 97, 97)),
        (lambda op, x: op("add", x, op("transpose", x, perm=[0, 1, 3, 2])), (1, 3, 64, 64), (2, 3, 97, 97)),
        (
            lambda op, x: op("matmul", x, op("full", shape=[50, 2], value=1.0, dtype="float32")),
            (1, 3, 64, 50),
            (2, 3, 97, 50),
        ),
    ],
)
def test_sizes_are_ordinary_and_the_second_is_awkward_where_the_rules_allow(tmp_path, body, first, second):
    assert chosen(model(tmp_path / "a.json", body, x=[-1, 3, -1, -1])) == ([first], [second], [])


@pytest.mark.parametrize("name", ["add", "matmul"])
def test_a_dim_follows_one_on_another_axis_that_it_meets(tmp_path, name):
    path = model(tmp_path / "a.json", lambda op, x, y: op(name, x, y), x=[-1, -1], y=[-1])
    assert chosen(path, x=(2, 7))[0] == [(2, 7), (7,)]


def test_the_first_size_suits_both_models(tmp_path):
    path = model(tmp_path / "a.json", lambda op, x: op("relu", x), x=[-1, 2, -1, -1])
    assert chosen(path, MULTIPLES_OF_40)[0] == [(1, 2, 80, 80)]


def test_a_static_dim_that_the_user_overrides_has_rules_too(tmp_path):
    path = model(tmp_path / "a.json", down_and_up(8, True), x=[1, 3, 16, 16])
    assert "H must be a multiple of 8" in chosen(path, x=(1, 3, 20, 16))[2][-1]


def test_a_given_size_that_breaks_a_rule_gets_it_in_words():
    first, _, [note] = chosen(MULTIPLES_OF_40, x=(1, 2, 100, 80))
    assert first == [(1, 2, 100, 80)]
    assert 'in "x" [N, 2, H, W], H and W must each be a multiple of 40' in note


@pytest.mark.parametrize(
    ("rule", "words"), [(ONLY_TINY_SIZES, "only tiny"), (NO_SIZE_WORKS, "every input size")]
)
def test_a_model_without_an_ordinary_size_is_said_to_be_one(tmp_path, rule, words):
    fetch = '"pd_op.fetch" (%y) {col:0,name:"y"} : (TYPE) -> TYPE'.replace(
        "TYPE", rule.failing.split("-> ")[-1]
    )
    (tmp_path / "a.pir").write_text(f"{{\n{rule.failing}\n(%out) = {fetch}\n}}\n")
    [note] = chosen(tmp_path / "a.pir")[2]
    assert words in note


def test_what_the_user_gives_stays_and_holds_the_batch_of_other_inputs():
    declared = types(x=[-1, 3, -1, -1], scale=[-1, 2])
    assert free_dims(declared, Wishes({"x": (4, 3, 32, -1)}, {}, 0)) == [("x", 3)]
    assert free_dims(declared, Wishes({}, {"x": "x.npy"}, 0)) == []


def test_other_inputs_follow_the_second_shape_that_the_user_gives():
    declared, first = types(x=[-1, 2, -1], scale=[-1, 2]), types(x=[1, 2, 8], scale=[1, 2])
    assert second_types(first, declared, {"x": (3, 2, -1)}, print) == types(x=[3, 2, 8], scale=[3, 2])
