import random
from pathlib import Path

import pytest

from pirls.documents.document import Document, Options
from pirls.ide.hover import hover_at, hover_in_line
from pirls.ide.navigation import mention_at

DATA = Path(__file__).parents[1] / "data"
FULL = '(%0) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[],value:1} : () -> tensor<f32>'


@pytest.mark.parametrize("name", ["pairs/3.3.1/lenet.pir", "pairs/3.3.1/branches.pir", "logs/cond.log"])
def test_a_line_says_nothing_that_its_file_would_not(name):
    document = Document((DATA / name).read_text("utf-8"))
    lines, chance, answered = document.source.lines, random.Random(1), 0
    places = [(line, column) for line, text in enumerate(lines) for column in range(len(text))]
    for place in chance.sample(places, 300):
        if early := hover_in_line(lines, Options(), *place):
            answered += 1
            whole = hover_at(document, *place)
            *said, caveat = early.description
            assert "is being read" in caveat
            assert early.span == whole.span
            mention = mention_at(document, *place)
            if mention and not mention.defines:
                assert whole.description[0].text == f"{mention.value.label}: {said[1].text}"
            else:
                assert said == list(whole.description[: len(said) if mention else None])
    assert answered > 100


def test_the_header_states_the_release():
    pool = '(%1) = "pd_op.pool2d" (%0) {strides:[1,1]} : (f32) -> f32'
    column = pool.index("1,1")
    for version, kind in ((1, "a_i32"), (4, "a_i64")):
        lines = [f"// pir version={version}", "{", pool, "}"]
        assert kind in str(hover_in_line(lines, Options(), 2, column).description)


@pytest.mark.parametrize(
    "line", [FULL[: FULL.index(" : ")], FULL + " //" + "x" * 20_000], ids=["cut", "long"]
)
def test_a_line_that_is_not_whole_or_short_waits_for_the_file(line):
    assert hover_in_line([FULL], Options(), 0, 10)
    assert hover_in_line([line], Options(), 0, 10) is None
