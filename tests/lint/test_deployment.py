"""What a target release would not run: one finding for each cause, kept up to date through edits."""

import random

import pytest

from pirls.base.spans import Span
from pirls.dialects.releases import release_named
from pirls.documents.document import Document, Options
from tests.lint.written import given, op, text_of

X = given("%0:2xf32")


def applied(name, attributes="", value=1):
    return op(name, f"%{value}:2xf32", "%0:2xf32", attributes)


def leaky(value=1):
    return applied("leaky_relu", "negative_slope:0.5", value)


def document(text, source="3.3", target=None):
    return Document(text, Options(release_named(source), target and release_named(target)))


def findings(text, source="3.3", target=None):
    return [(d.span.line, d.rule, d.message) for d in document(text, source, target).diagnostics()]


def test_one_cause_is_one_finding_with_a_count_a_quote_and_a_cure():
    [(line, rule, message)] = findings(text_of(X, leaky(1), leaky(2), leaky(3)), target="3.0")
    assert (line, rule) == (2, "incompatible-op")
    assert '"Type of attribute: negative_slope is not pir::FloatAttribute"' in message
    assert message.endswith("run `pirls convert --paddle 3.0 MODEL -o NEW.json` (3 ops; the first is here)")


@pytest.mark.parametrize(("name", "rules"), [("leaky_relu", []), ("leaky_relu_", ["incompatible-op"])])
def test_only_what_paddle_leaves_stale_is_reported(name, rules):
    text = text_of(X, applied(name, "negative_slope:0.5"))
    assert [rule for _, rule, _ in findings(text, "3.0", "3.3")] == rules


def test_a_number_that_does_not_fit_has_no_cure():
    text = text_of(X, applied("leaky_relu", "negative_slope:1e+300"))
    [(_, _, message)] = findings(text, target="3.0")
    assert "no conversion can cure that" in message
    assert "pirls convert" not in message


def test_changed_behavior_is_a_warning():
    [(_, rule, message)] = findings(text_of(X, applied("round", "decimals:0")), "3.0", "3.3")
    assert rule == "misread-op"
    assert "half" in message


def test_a_log_reports_a_cause_once_and_no_known_failure():
    nan = applied("leaky_relu", "negative_slope:nan", 3)
    log = text_of(X, leaky()) + text_of(X, leaky(1), leaky(2), nan) * 3
    assert [found[:2] for found in findings(log, target="3.0")] == [(2, "incompatible-op")]


def test_a_fragment_gets_nothing():
    assert not {"incompatible-op", "known-failure"} & {rule for _, rule, _ in findings(leaky(), target="3.0")}


def test_text_is_only_loaded_when_it_has_a_target():
    text = text_of(X, applied("leaky_relu", "negative_slope:nan"))
    assert findings(text) == []
    assert [rule for _, rule, _ in findings(text, target="3.3")] == ["known-failure"]


def test_edits_give_what_a_fresh_check_gives():
    choose = random.Random(5)
    lines = [leaky(value) for value in range(1, 7)]
    edited = document(text_of(X, *lines), target="3.0")
    edited.diagnostics()
    for _ in range(40):
        at = choose.randrange(len(lines))
        new = choose.choice([leaky(at + 1), applied("relu", "", at + 1), applied("logit", "eps:0.5", at + 1)])
        edited.edit(Span(at + 2, 0, at + 2, len(lines[at])), new)
        lines[at] = new
        assert edited.diagnostics() == document(text_of(X, *lines), target="3.0").diagnostics()


def test_a_leaky_relu_after_a_convolution_crashes_only_the_newest_predictor():
    text = """{
        (%0) = "pd_op.conv2d" (%8, %9) {} : (f32, f32) -> tensor<1x4x6x6xf32>
        (%1) = "pd_op.leaky_relu" (%0) {negative_slope:0.5} : (tensor<1x4x6x6xf32>) -> tensor<1x4x6x6xf32>
    }"""
    documents = (Document(f"// pir version={version}\n{text}") for version in (3, 4))
    crashes = [any("crashes" in found.message for found in each.diagnostics()) for each in documents]
    assert crashes == [False, True]


@pytest.mark.parametrize("between", [["add"], ["add", "batch_norm_"], ["add", "batch_norm", "add"]])
def test_a_leaky_relu_is_blamed_only_while_a_convolution_feeds_it(between):
    def line(name, value):
        return op(name, f"%{value}:1x4x6x6xf32", f"%{value - 1}:1x4x6x6xf32", "negative_slope:0.5")

    def crashes():
        return any("crashes" in found.message for found in edited.diagnostics())

    lines = [line(name, value) for value, name in enumerate(["conv2d", *between, "leaky_relu"], 1)]
    edited = document(text_of(*lines))
    assert crashes()
    edited.edit(Span(1, 0, 1, len(lines[0])), line("relu", 1))
    assert not crashes()
    edited.edit(Span(1, 0, 2, 0), lines[0] + "\n")
    assert crashes()
