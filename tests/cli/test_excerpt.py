import pytest

from pirls.cli.reports import excerpt


@pytest.mark.parametrize(
    ("line", "start", "end", "text", "carets"),
    [
        ("a %1 b", 2, 4, "a %1 b", "  ^^"),
        ("\t%1", 1, 3, "    %1", "    ^^"),
        ("模型 %1", 3, 5, "模型 %1", "     ^^"),
        ("a 模型", 2, 4, "a 模型", "  ^^^^"),
        ("e\u0301 %1", 3, 5, "e\u0301 %1", "  ^^"),
        ("\x07\u202e%1", 2, 4, r"\x07\u202e%1", " " * 10 + "^^"),
        ("abc", 3, 3, "abc", "   ^"),
        ("", 0, 0, "", "^"),
    ],
)
def test_carets_line_up(line, start, end, text, carets):
    assert excerpt(line, start, end) == (text, carets)


@pytest.mark.parametrize("before", [0, 39, 79, 99, 101, 1_000_000])
@pytest.mark.parametrize("after", [0, 50, 1_000_000])
def test_a_long_line_is_cut_around_the_range(before, after):
    text, carets = excerpt("a" * before + "HERE" + "z" * after, before, before + 4)
    assert len(text) <= 102
    assert text[carets.index("^") : len(carets)] == "HERE"
    assert text.startswith("…") == (text.count("a") < before)
    assert text.endswith("…") == (text.count("z") < after)


def test_a_long_range_is_cut_too():
    text, carets = excerpt("x" * 1_000_000, 0, 1_000_000)
    assert text == "x" * len(carets) + "…"
    assert len(carets) <= 101
