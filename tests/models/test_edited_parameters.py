"""Weights follow the parameters of a text that was edited by hand."""

import random
import re

import numpy as np
import pytest

import pirls
from pirls.base.spans import Span
from pirls.cli.main import main
from pirls.documents.document import Document
from pirls.ide.actions import actions_in
from tests.models.chain import ROUTES, edited, numbers_in_order_of_use, save_chain, text_of

WITNESSES = ["json", "record", "both"]


@pytest.fixture
def model(tmp_path):
    return save_chain(tmp_path / "model.json")


def change(text, old, new):
    assert old in text.read_text()
    text.write_text(text.read_text().replace(old, new))


def renumbered(text):
    labels = {}
    return re.sub(r"%\d+", lambda found: labels.setdefault(found[0], f"%{len(labels)}"), text)


def line_of(text, name):
    return next(line for line in text.read_text().splitlines(True) if f'"{name}"' in line)


@pytest.mark.parametrize("witness", WITNESSES)
@pytest.mark.parametrize("is_renumbered", [False, True])
def test_seeded_edits_get_the_right_weights(model, tmp_path, witness, is_renumbered):
    """Only renumbering, which takes away a parameter's label, can leave its weights in doubt."""
    text, expected, written = text_of(model, tmp_path / "text", witness), numbers_in_order_of_use(model), 0
    original = text.read_text()
    for seed in range(60):
        text.write_text(edited(original, random.Random(seed)))
        if is_renumbered:
            text.write_text(renumbered(text.read_text()))
        (out := tmp_path / str(seed)).mkdir()
        if ROUTES["python"](text, out):
            written += 1
            assert numbers_in_order_of_use(out) == expected, seed
        else:
            assert is_renumbered and not any(out.iterdir()), seed
    assert written > 15


@pytest.mark.parametrize("witness", WITNESSES)
def test_swapped_operands_keep_the_weights_of_their_names(model, tmp_path, witness):
    text = text_of(model, tmp_path / "text", witness)
    one, other = (line_of(text, name).split()[0][1:-1] for name in ("w0", "w2"))
    for old, new in ((one, "%_"), (other, one), ("%_", other)):
        change(text, f", {old})", f", {new})")
    first, second, third, fourth = numbers_in_order_of_use(model)
    assert numbers_in_order_of_use(text) == [third, second, first, fourth]


@pytest.mark.parametrize("witness", WITNESSES)
@pytest.mark.parametrize("route", ROUTES)
def test_a_new_parameter_is_named_and_nothing_is_written(model, tmp_path, capsys, witness, route):
    text = text_of(model, tmp_path / "text", witness)
    spare = line_of(text, "spare0")
    change(text, spare, re.sub(r"%\d+", "%99", spare).replace("spare0", "fresh"))
    (out := tmp_path / "out").mkdir()
    assert not ROUTES[route](text, out)
    assert not any(out.iterdir())
    assert route == "python" or "holds no numbers for `fresh`" in capsys.readouterr().err


def test_a_new_parameter_can_get_its_numbers_from_python(model, tmp_path):
    text = text_of(model, tmp_path / "text", "both")
    spare = line_of(text, "spare0")
    change(text, spare, spare + re.sub(r"%\d+", "%99", spare).replace("spare0", "fresh"))
    program = pirls.load(text)
    program.weights["fresh"] = np.float32([1, 1, 1])
    pirls.save(program, tmp_path / "out")
    assert numbers_in_order_of_use(tmp_path / "out") == numbers_in_order_of_use(model)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"w0"', '"w3"', "two parameters now have that name"),
        ("-> tensor<3xf32>", "-> tensor<4xf32>", "but the model needs tensor<4xf32>"),
        ("// weights-record: ", "// weights-record: AAAA", "is damaged"),
    ],
)
def test_an_edit_that_no_weights_fit_is_refused(model, tmp_path, old, new, words):
    text = text_of(model, tmp_path / "text", "record")
    change(text, '"w1"', '"z"')
    change(text, old, new)
    with pytest.raises(pirls.Error, match=words):
        pirls.save(pirls.load(text), tmp_path / "out")


def test_weights_of_unknown_order_are_refused(model, tmp_path):
    text = text_of(model, tmp_path / "text", "record")
    change(text, '"w0"', '"z"')
    assert main(["convert", str(text), "-o", str(text.with_suffix(".json"))]) == 0
    assert numbers_in_order_of_use(text) == numbers_in_order_of_use(model)
    text.with_suffix(".json").unlink()
    with pytest.raises(pirls.Error, match="`z` was renamed"):
        pirls.save(pirls.load(text), tmp_path / "out")


def test_newly_trained_weights_bind_to_an_unedited_text(model, tmp_path):
    text, newer = text_of(model, tmp_path / "text", "record"), save_chain(tmp_path / "newer.json", 100)
    text.with_suffix(".pdiparams").write_bytes(newer.with_suffix(".pdiparams").read_bytes())
    assert numbers_in_order_of_use(text) == numbers_in_order_of_use(newer)


def test_a_text_without_a_witness_binds_by_sorted_name(model, tmp_path):
    text = text_of(model, tmp_path / "text", "json")
    text.with_suffix(".json").unlink()
    change(text, '"w0"', '"z"')
    first, second, third, fourth = numbers_in_order_of_use(model)
    assert numbers_in_order_of_use(text) == [fourth, first, second, third]


def test_printing_an_edited_text_again_does_not_hide_the_edit(model, tmp_path):
    text = text_of(model, tmp_path / "text", "record")
    change(text, '"w0"', '"z"')
    assert main(["convert", str(text), "-o", str(text), "--paddle", "3.0"]) == 0
    assert main(["convert", str(text), "-o", str(text), "--style", "paddle"]) == 2
    assert numbers_in_order_of_use(text) == numbers_in_order_of_use(model)


def test_a_copy_of_an_edited_text_keeps_its_comments(model, tmp_path):
    text = text_of(model, tmp_path / "text", "both")
    change(text, '"w0"', '"z"')
    change(text, "\n}", "\n// mine\n}")
    pirls.save(pirls.load(text), copy := tmp_path / "copy.pir")
    assert "// mine" in copy.read_text()
    assert numbers_in_order_of_use(copy) == numbers_in_order_of_use(model)


@pytest.mark.parametrize(("witness", "how"), [*((each, "convert") for each in WITNESSES), ("both", "editor")])
def test_renumbering_with_pirls_leaves_no_doubt(model, tmp_path, witness, how):
    text, expected = text_of(model, tmp_path / "text", witness), numbers_in_order_of_use(model)
    original = text.read_text()
    for seed in range(25):
        text.write_text(edited(original, random.Random(seed)))
        if how == "convert":
            assert main(["convert", str(text), "-o", str(text)]) == 0
        else:
            document = Document(text.read_text())
            for action in actions_in(document, Span(2, 0, 2, 0), asked=True):
                for edit in sorted(action.edits, reverse=True) if action.title.startswith("Renumber") else ():
                    document.edit(*edit)
            text.write_text("\n".join(document.source.lines))
        assert numbers_in_order_of_use(text) == expected, seed


def test_printing_again_gives_a_new_parameter_no_numbers(model, tmp_path):
    text = text_of(model, tmp_path / "text", "both")
    change(text, '"w0"', '"fresh"')
    text.write_text(re.sub(line_of(text, "fresh").split()[0][1:-1] + r"\b", "%99", text.read_text()))
    assert main(["convert", str(text), "-o", str(text)]) == 0
    with pytest.raises(pirls.Error, match="no numbers for `fresh`"):
        pirls.save(pirls.load(text), tmp_path / "out")


def test_the_record_is_known_by_its_content_and_in_a_log(model, tmp_path):
    text = text_of(model, tmp_path / "text", "record")
    before = text.read_text()
    change(text, '"w0"', '"z"')
    change(text, "// weights-record", "//kernels-record")
    assert numbers_in_order_of_use(text) == numbers_in_order_of_use(model)
    text.write_text(f"{before}then\n{text.read_text()}")
    assert main(["convert", str(text), "--program", "2", "-o", str(tmp_path / "out.json")]) == 0
    assert numbers_in_order_of_use(tmp_path / "out.json") == numbers_in_order_of_use(model)


@pytest.mark.parametrize("place", ["edited.pir", "elsewhere/edited.pir"])
def test_a_text_takes_the_weights_of_the_model_that_it_came_from(model, tmp_path, place):
    expected, text = numbers_in_order_of_use(model), tmp_path / place
    text.parent.mkdir(exist_ok=True)
    assert main(["convert", str(model), "-o", str(text)]) == 0
    change(text, '"w0"', '"z"')
    assert main(["convert", str(text), "-o", str(tmp_path / "out"), "--with-weights"]) == 2 * ("/" in place)
    for old, new in (('"w1"', '"zz"'), ('"w3"', '"a"')):
        change(text, old, new)
        assert main(["convert", str(text), "-o", str(model)]) == 0
        assert numbers_in_order_of_use(model) == expected
