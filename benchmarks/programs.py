"""The programs to measure on. Each is built on first use, and kept in build/benchmark."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.processes import PIRLS, run

FOLDER = Path(__file__).resolve().parent.parent / "build" / "benchmark"
COMPARED = ("adamw", "adamw-x8", "vision")
_RECIPES = {
    "adamw": ("adamw", "60"),
    "adamw-small": ("adamw", "4"),
    "vision": ("vision",),
    "encoder": ("encoder", "60"),
    "encoder-small": ("encoder", "4"),
    "any-size": ("any-size", "36"),
}
_VALUE = re.compile(r"%(\d+)")
_SEAM = re.compile(
    r'^.*"pd_op.fetch" \((?P<output>%\d+)\).*\n'
    r'(?P<between>(?:.*\n)*?) *\((?P<input>%\d+)\) = "pd_op.data".*\n',
    re.MULTILINE,
)
_NAME = re.compile(r'[{,](?:parameter_)?name:"')


@dataclass(frozen=True)
class Program:
    """Paddle's print, one op a line between a line with `{` and one with `}`, and its JSON."""

    name: str

    @property
    def text(self) -> Path:
        return FOLDER / f"{self.name}.pir"

    @property
    def json(self) -> Path:
        return FOLDER / f"{self.name}.json"

    @property
    def weights(self) -> Path:
        """Only an `encoder` has them."""
        return FOLDER / f"{self.name}.pdiparams"

    def lines(self) -> list[str]:
        return self.text.read_text(encoding="utf-8").strip().split("\n")


def build(name: str, paddle: Path) -> Program:
    program = Program(name)
    if program.text.exists() and program.json.exists():
        return program
    FOLDER.mkdir(parents=True, exist_ok=True)
    draft = Program(f"{name}-draft")  # so that an interrupted build is not taken for a whole one
    print(f"Building {name}", file=sys.stderr)
    if name.endswith("-x8"):
        one = build(name.removesuffix("-x8"), paddle)
        draft.text.write_text(_chained("\n".join(joined(one.lines(), 8))) + "\n", encoding="utf-8")
        run(PIRLS, "convert", draft.text, "-o", draft.json, "--from-paddle", "3.3")
        if one.weights.exists():  # they are in the order of their names, which start with their copy's
            draft.weights.write_bytes(one.weights.read_bytes() * 8)
    else:
        run(paddle, Path(__file__).with_name("paddle_side.py"), FOLDER / draft.name, *_RECIPES[name])
    if draft.weights.exists():
        draft.weights.replace(program.weights)
    draft.text.replace(program.text)
    draft.json.replace(program.json)
    return program


def joined(lines: list[str], copies: int) -> list[str]:
    body = "\n".join(lines[1:-1])
    values = max(map(int, _VALUE.findall(body))) + 1
    parts = [renamed(_renumbered(body, copy * values), f"c{copy}_") for copy in range(copies)]
    return "\n".join(["{", *parts, "}"]).split("\n")


def _chained(text: str) -> str:
    """Each output but the last feeds the next copy in place of its input."""
    while seam := _SEAM.search(text):
        rest = re.sub(rf"{seam['input']}\b", seam["output"], text[seam.end() :])
        text = text[: seam.start()] + seam["between"] + rest
    return text


def renamed(text: str, prefix: str) -> str:
    """With other names for its inputs and parameters."""
    return _NAME.sub(rf"\g<0>{prefix}", text)


def _renumbered(text: str, first: int) -> str:
    return _VALUE.sub(lambda value: f"%{int(value[1]) + first}", text)
