"""The manual's examples can be read, and its links lead somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

import pirls

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md"))]
}
FENCE = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
EXAMPLES = [
    pytest.param(fence[2], id=f"{page}:{len(text[: fence.start()].splitlines()) + 1}")
    for page, text in PAGES.items()
    for fence in FENCE.finditer(text)
    if fence[1] == "pir"
]


def anchors(text):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    target = (page.parent / unquote(link.path)) if link.path else page
    if target.is_file() and target.suffix == ".md" and link.fragment:
        return unquote(link.fragment) in anchors(target.read_text(encoding="utf-8"))
    return target.exists()


def test_there_are_examples():
    assert EXAMPLES


@pytest.mark.parametrize("example", EXAMPLES)
def test_example_has_no_syntax_error(example):
    assert list(pirls.loads(example).walk())


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", PAGES[page]))
    links = [urlsplit(link) for link in re.findall(r"\]\(([^)\s]+)", prose)]
    broken = [link.geturl() for link in links if not link.scheme and not leads_somewhere(ROOT / page, link)]
    assert broken == []
