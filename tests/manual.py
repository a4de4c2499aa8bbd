"""Reads the manual's pages, and follows their commands as a user in a fresh clone would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from dev import ROOT, executable

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("README*.md", "examples/README.md", "docs/*/*.md")
    for path in sorted(ROOT.glob(pattern))
}
FENCE = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
_SAVED_AS = re.compile(r"Save\sthis\sas\s`([^`]+)`:\s*\Z")
_SET_UP = re.compile(r"\S*pip install|python -m venv|python dev\.py|code --install")
_NEEDS_PADDLE = re.compile(
    r"^(pirls (run|compare|opt|convert \S+\.pdmodel) |pirls reduce (?!.*--command)|import paddle)"
)
_EXITS_1 = ("exits 1", "退出码为 1")


class Step(NamedTuple):
    kind: str  # "shell", "python", "set-up", or the name of a file to save
    text: str
    fails: bool = False
    shown: str | None = None  # the output

    @property
    def needs_paddle(self):
        return bool(_NEEDS_PADDLE.match(self.text))


def _command(line, shown=None):
    command, _, comment = line.partition("  # ")
    return Step(
        "set-up" if _SET_UP.match(line) else "shell", command.strip(), comment.startswith(_EXITS_1), shown
    )


def steps_of(page):
    text, steps = PAGES[page], []
    for fence in FENCE.finditer(text):
        language, body = fence.groups()
        if language == "sh":
            steps += map(_command, body.splitlines())
        elif language == "console":
            exchanges = re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]
            steps += (_command(*each.split("\n", 1)) for each in exchanges)
        elif language == "python":
            steps.append(Step("python", body))
        elif saved := _SAVED_AS.search(text[: fence.start()]):
            steps.append(Step(saved[1], body))
    return tuple(steps)


# A translation that has its original's steps is run with it.
_TUTORIALS = [page for page in PAGES if "README" in page or "/guides/" in page]
WALKS = {steps_of(page): page for page in sorted(_TUTORIALS, reverse=True)}


def follow(steps, folder, pythons=()):
    """`pythons` come first on PATH, as if their packages were installed beside pirls."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    folders = [Path(each).parent for each in (*pythons, executable(Path(sys.prefix), "pirls"))]
    environment = os.environ | {"PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])}
    for step in steps:
        if step.kind in ("shell", "python"):
            _run(step, folder, environment)
        elif step.kind != "set-up":
            (folder / step.kind).write_text(step.text, encoding="utf-8")


def _run(step, folder, environment):
    python = "python" if step.needs_paddle else sys.executable
    command = [python, "-c"] if step.kind == "python" else ["sh", "-c"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    result = subprocess.run([*command, step.text], cwd=folder, env=environment, **streams)
    said = f"$ {step.text}\n{result.stdout}"
    assert "Traceback" not in result.stdout, said
    if step.shown is None:
        assert result.returncode == step.fails, said
    else:
        pattern = ".*".join(map(re.escape, step.shown.replace("…\n", "…").split("…")))
        assert result.returncode in (0, 1) and re.fullmatch(pattern, result.stdout, re.DOTALL), said
