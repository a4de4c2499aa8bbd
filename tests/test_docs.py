"""The manual's commands work, its examples can be read, and its links lead somewhere."""

import os
import re
from urllib.parse import unquote, urlsplit

import pytest

import pirls
from dev import ROOT
from tests.manual import FENCE, PAGES, WALKS, follow, steps_of

TRANSLATIONS = [page for page in PAGES if ".zh-CN" in page]
EXAMPLES = [
    pytest.param(fence[2], id=f"{page}:{len(text[: fence.start()].splitlines()) + 1}")
    for page, text in PAGES.items()
    for fence in FENCE.finditer(text)
    if fence[1] == "pir"
]


def anchors(text):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def quoted(page):
    return set(re.findall(r"`([^`]+)`", FENCE.sub("", PAGES[page]).replace("``", "")))


def leads_somewhere(page, link):
    target = (page.parent / unquote(link.path)) if link.path else page
    if target.is_file() and target.suffix == ".md" and link.fragment:
        return unquote(link.fragment) in anchors(target.read_text(encoding="utf-8"))
    return target.exists()


def test_there_are_examples_and_translations():
    assert EXAMPLES
    assert "README.zh-CN.md" in TRANSLATIONS


@pytest.mark.skipif(os.name != "posix", reason="the commands are for a POSIX shell")
@pytest.mark.parametrize(
    "steps",
    [pytest.param(steps, id=page) for steps, page in WALKS.items() if any(s.kind == "shell" for s in steps)],
)
def test_commands_that_need_no_paddle_work(steps, tmp_path):
    follow([step for step in steps if not step.needs_paddle], tmp_path)


@pytest.mark.parametrize("page", TRANSLATIONS)
def test_translation_has_the_commands_of_its_original(page):
    original = page.replace(".zh-CN", "")
    assert steps_of(page) == steps_of(original) != ()
    # Options, and Paddle's messages, by which people search.
    assert quoted(page) == quoted(original)
    assert "由 AI 模型译自英文版" in PAGES[page]


@pytest.mark.parametrize("example", EXAMPLES)
def test_example_has_no_syntax_error(example):
    assert list(pirls.loads(example).walk())


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", PAGES[page]))
    links = [urlsplit(link) for link in re.findall(r"\]\(([^)\s]+)", prose)]
    broken = [link.geturl() for link in links if not link.scheme and not leads_somewhere(ROOT / page, link)]
    assert broken == []


def test_the_readme_links_every_page():
    linked = re.findall(r"\]\(([^)#\s]+)", PAGES["README.md"] + PAGES["README.zh-CN.md"])
    assert set(PAGES) <= set(linked)
