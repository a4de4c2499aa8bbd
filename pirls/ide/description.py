"""A short explanation, which can be shown as Markdown or as plain text.

Prose is pirls's own. Whatever comes from a file goes in through `literal` or `Code`, and so stays text.
"""

import re
from collections.abc import Iterable
from textwrap import indent
from typing import NamedTuple

from pirls.base.wording import shortened

_LONGEST_LITERAL = 120
_LONGEST_CODE = 1500
_MARKUP = re.compile(r"(`+)(?P<code>.+?)\1|\*\*|\[(?P<link>line \d+)\]\(file:[^)]*\)")


class Code(NamedTuple):
    language: str
    text: str


Description = list[str | Code]  # paragraphs and code blocks


def literal(text: str) -> str:
    """Inline code, on one line."""
    shown = shortened(text, _LONGEST_LITERAL) or '""'
    fence = _fence(shown, 1)
    padding = " " if "`" in shown else ""
    return f"{fence}{padding}{shown}{padding}{fence}"


def line_link(address: str, line: int) -> str:
    """`address` is a percent-encoded `file:` URI, and `line` counts from 1."""
    return f"[line {line}]({address}#L{line})"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def as_markdown(description: Description) -> str:
    return "\n\n".join(_fenced(block) if isinstance(block, Code) else block for block in description)


def as_plain_text(description: Description) -> str:
    return "\n\n".join(
        indent(_cut(block.text), "    ") if isinstance(block, Code) else block for block in description
    )


def without_markup(description: Description) -> Description:
    return [block if isinstance(block, Code) else _MARKUP.sub(_unmarked, block) for block in description]


def _unmarked(markup: re.Match[str]) -> str:
    code = markup["code"] or markup["link"] or ""
    return code[1:-1] if "`" in code else code


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _fenced(code: Code) -> str:
    text = _cut(code.text)
    fence = _fence(text, 3)
    return f"{fence}{code.language}\n{text}\n{fence}"


def _cut(text: str) -> str:
    if len(text) <= _LONGEST_CODE:
        return text
    return f"{text[:_LONGEST_CODE]}… (cut from {len(text):,} characters)"
