"""Writes the pages of docs/ that come from the code: `python tools/generate_docs.py`."""

from collections import defaultdict
from pathlib import Path
from textwrap import fill

from pirls.analysis.shapes.inference import function_of
from pirls.dialects import catalog
from pirls.dialects.releases import NEWEST, RELEASES, Release
from pirls.dialects.signatures import Signature
from pirls.ide.description import Code, as_markdown
from pirls.ide.explanation import describe_rule, standing_of
from pirls.lint.rule import all_rules, summary_of

DOCS = Path(__file__).parent.parent / "docs/reference"
_NOTICE = "<!-- Written by `python tools/generate_docs.py`. Do not edit. -->"


def _page(title: str, *blocks: str) -> str:
    return "\n\n".join([f"# {title}", _NOTICE, *blocks]) + "\n"


def _table(headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _wrapped(text: str) -> str:
    return fill(text, 120, break_long_words=False, break_on_hyphens=False)


def rules_page() -> str:
    rules = all_rules().values()
    blocks = [
        "`pirls explain NAME` shows the same text in a terminal. An example that starts with an op leaves "
        "out the\nprogram's outer braces. The tests run every example.",
        _table(
            ("Rule", "Severity", "Meaning"),
            [(f"[`{rule.name}`](#{rule.name})", standing_of(rule), summary_of(rule)) for rule in rules],
        ),
    ]
    for rule in rules:
        description = [
            block if isinstance(block, Code) or "\n" in block else _wrapped(block)
            for block in describe_rule(rule)
        ]
        blocks += [f"## {rule.name}", f"Severity: {standing_of(rule)}.", as_markdown(description)]
    return _page("Rules", *blocks)


def _signatures(release: Release) -> list[Signature]:
    return [signature for name in catalog.op_names(release) if (signature := catalog.lookup(name, release))]


def _coverage_row(release: Release) -> tuple[str, ...]:
    signatures = _signatures(release)
    covered = sum(function_of(signature) is not None for signature in signatures)
    return release.name, f"{len(signatures):,}", f"{covered:,}", f"{covered / len(signatures):.0%}"


def _listed(signatures: list[Signature]) -> list[str]:
    by_dialect = defaultdict(list)
    for signature in signatures:
        dialect, _, name = signature.name.partition(".")
        by_dialect[dialect].append(f"`{name}`")
    return [
        _wrapped(f"**{dialect}** ({len(ops):,}): {', '.join(ops)}") for dialect, ops in by_dialect.items()
    ]


def coverage_page() -> str:
    gaps = [signature for signature in _signatures(NEWEST) if not function_of(signature)]
    return _page(
        "Shape coverage",
        _wrapped(
            "A shape function infers an op's result types, which `pirls check` compares with the declared "
            "ones and `--fix` writes. The ops below have none. They keep their declared types, so `--fix` "
            "carries no change of shape through them; the other [rules](rules.md) still apply."
        ),
        _table(("Paddle", "Ops", "With a shape function", "Share"), list(map(_coverage_row, RELEASES))),
        "The counts take every op of the [catalog](../contributing/catalog.md), "
        "with in-place, gradient and sparse variants.",
        f"## Ops of Paddle {NEWEST.name} without a shape function",
        *_listed(gaps),
    )


PAGES = {"rules.md": rules_page, "shape-coverage.md": coverage_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page(), encoding="utf-8", newline="\n")
