"""Finds the Lark grammars: a wheel has them in the package, and a checkout beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def grammar_text(name: str) -> str:
    folder = _PACKAGE / "grammar" if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parent / "grammar"
    return (folder / f"{name}.lark").read_text("utf-8")
