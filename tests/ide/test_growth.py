"""Work grows with the size, not with its square. Steps are counted, since time is no measure in a test."""

import json
import sys

import pytest

from pirls.base.spans import Span
from pirls.documents.conversion import convert
from pirls.documents.document import Document, Options, labels_of
from pirls.documents.fixing import fixed
from pirls.graph.dot import as_dot, without_layers
from pirls.graph.picture import picture_of
from pirls.graph.shapes import Shapes
from pirls.ide.actions import actions_in
from pirls.ide.hints import hints_in
from pirls.ide.navigation import mentions_at

RIGHT, WRONG = "tensor<2xf32>", "tensor<3xf32>"
START = f"""{{
(%x) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[2]}} : () -> {RIGHT}
(%c) = "pd_op.full" () {{dtype:float32,place:Place(cpu),shape:[1],value:2}} : () -> tensor<1xf32>
"""


def listed(pattern, count):
    return ", ".join(pattern.format(index) for index in range(count))


def many_users(count):
    rest = f'"pd_op.scale" (%x, %c) {{bias:0,bias_after_scale:true}} : ({RIGHT}, tensor<1xf32>) -> {WRONG}'
    return START + "".join(f"(%{index}) = {rest}\n" for index in range(count)) + "}"


def many_findings(count):
    return START + f'() = "custom_op.a" ({listed("%x", count)}) {{}} : ({listed(WRONG, count)}) -> \n}}'


def many_results(count):
    types = listed(RIGHT, count)
    text = f"""{START}(%v) = "builtin.combine" ({listed("%x", count)}) {{}} : ({types}) -> vec[{types}]
({listed("%{}", count)}) = "builtin.split" (%v) {{}} : (vec[{types}]) -> {types}
}}"""
    model = json.loads(convert(Document(text), "model", to="json", paddle=None)[0])
    for result in model["program"]["regions"][0]["blocks"][0]["ops"][-1]["O"]:
        result["TT"]["D"][1] = [3]
    return json.dumps(model, separators=(",", ":"))


def fix(text):
    document = fixed(text, Options())[1]
    assert not [found for found in document.diagnostics() if found.severity == "error"]


def check(text):
    assert len(Document(text).diagnostics()) >= text.count(WRONG)


def hints(text):
    found = hints_in(Document(text), Span(0, 0, len(text), 0))
    assert sum(hint.label == "= 2" for hint in found) == text.count(WRONG)


def graph(text):
    document = Document(text)
    [program] = document.source.programs
    labels = labels_of(document, program)
    picture = picture_of(program, document.table(program), labels, Shapes())
    assert as_dot(without_layers(picture, labels)).count("scale = 2") == text.count(WRONG)


def references(text):
    assert len(mentions_at(Document(text), 1, 2)) == text.count("%x")


def actions(text):
    column = text.split("\n")[3].rindex(WRONG)
    found = actions_in(Document(text), Span(3, column, 3, column), asked=False)
    assert any(action.cures.span.contains(3, column) for action in found)


def steps(work, text):
    """The lines of Python that run, and the characters of JSON that are parsed."""
    count = 0

    def trace(frame, event, result):
        nonlocal count
        count += 1
        if event == "return" and frame.f_code.co_name == "raw_decode":
            count += (result[1] - frame.f_locals["idx"]) // 10
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work(text)
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize(
    ("write", "work"),
    [
        (many_users, hints),
        (many_users, graph),
        (many_users, fix),
        (many_results, fix),
        (many_findings, check),
        (many_findings, fix),
        (many_findings, actions),
        (many_findings, references),
    ],
)
def test_four_times_the_size_takes_four_times_the_work(write, work):
    work(write(2))  # loads what is loaded once
    assert steps(work, write(320)) < 5 * steps(work, write(80))
