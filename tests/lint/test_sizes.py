"""The rules on which input sizes a program takes."""

from pathlib import Path

import pytest

import pirls
from pirls.documents.document import Document
from pirls.lint.rules.sizes import NO_SIZE_WORKS, ONLY_TINY_SIZES
from tests.lint.written import OPTIONS, found, op, text_of
from tests.targets.building import EMPTY

CLASSIFIER = Path(__file__).parents[2] / "examples" / "classifier" / "inference.json"


def findings(text):
    return [(each.rule, each.message) for each in Document(text, OPTIONS).diagnostics()]


class Image:
    def __init__(self):
        self.program = pirls.loads(EMPTY)
        self.x = self.op("data", name="x", shape=[1, 1, -1, -1], dtype="float32", place="undefined")

    def op(self, name, /, *operands, **attributes):
        return self.program.insert(name, operands, attributes).results[0]

    def conv(self, x, width, stride=1):
        weight = self.op("full", shape=[1, 1, width, width], value=1, dtype="float32")
        return self.op("conv2d", x, weight, strides=[stride] * 2)

    def findings(self, output):
        self.op("fetch", output, name="y")
        return [each for each in findings(pirls.dumps(self.program)) if each[0] != "dead-op"]


def test_an_error_names_the_op_both_sizes_and_the_input():
    [(_, message)] = findings(text_of(NO_SIZE_WORKS.failing))
    assert message == (
        "`pd_op.matmul` needs the sizes N and N-1 to match, which fails at every input size "
        "(N is dim 0 of the input `x`)"
    )


def test_a_stride_in_a_residual_block_leaves_only_tiny_sizes():
    program = pirls.load(CLASSIFIER)
    before = findings(pirls.dumps(program))
    [_, first, *_] = (each for each in program.walk() if each.name == "pd_op.conv2d")
    first.set_attribute("strides", [2, 2])
    [(rule, message)] = {*findings(pirls.dumps(program))} - {*before}
    assert rule == ONLY_TINY_SIZES.name
    assert "`pd_op.add` needs the sizes " in message
    assert "so H can be at most 4 and W can be at most 4" in message


def test_tiny_sizes_that_a_later_op_refuses_are_an_error_at_the_cause():
    b = Image()
    [(rule, message)] = b.findings(b.conv(b.op("add", b.x, b.conv(b.x, 1, stride=2)), 5))
    assert rule == NO_SIZE_WORKS.name
    assert "`pd_op.add`" in message
    assert "too small for a later `pd_op.conv2d`" in message


@pytest.mark.parametrize("area", [9, 49, 12 * 35, 56 * 56])
def test_an_area_that_some_sides_give_is_no_error(area):
    b = Image()
    assert not b.findings(b.op("reshape", b.conv(b.conv(b.x, 16, stride=16), 3), [1, area]))


@pytest.mark.parametrize("side", [2, 7, 12])
def test_areas_that_agree_at_multiples_are_not_tiny(side):
    b = Image()
    tiles = b.op("tile", b.conv(b.x, 1, stride=side), [1, 1, side, side])
    flat = [b.op("flatten", each, start_axis=2, stop_axis=3) for each in (b.x, tiles)]
    assert not b.findings(b.op("add", *flat))


def test_another_error_hides_it():
    assert found(NO_SIZE_WORKS.failing, op("relu", "%r:2xf32", "%gone:2xf32")) == ["7 error undefined-value"]
    assert not any("size" in each for each in found(NO_SIZE_WORKS.failing, "(%r) = oops"))


def test_a_fragment_and_a_log_have_none():
    for text in (NO_SIZE_WORKS.failing, text_of(NO_SIZE_WORKS.failing) * 2):
        assert NO_SIZE_WORKS.name not in dict(findings(text))


def test_a_comment_turns_it_off():
    assert not found(f"{ONLY_TINY_SIZES.failing} // pirls: ignore[only-tiny-sizes]")


def test_sizes_that_pass_through_unchanged_are_not_worked_out(monkeypatch):
    monkeypatch.delattr(Document, "sizes")
    assert not found(NO_SIZE_WORKS.passing)
