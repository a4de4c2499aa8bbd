"""Change one number or dtype in a model and run `--fix`. If Paddle then fails, `check` must have said so.

To edit the ops of `in_paddle/shape_cases/` instead, all or some, and list the wrong verdicts:

    python -m tests.oracle.test_foresight --edits 3000 --cases
    python -m tests.oracle.test_foresight --edits 200 --cases vision layers.batch_norm
"""

import argparse
import contextlib
import io
import json
import random
import re
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest

import pirls
from dev import PADDLE_ENVS, executable
from pirls.cli.main import main as run_pirls
from tests.oracle.conftest import Paddle

RELEASE = "3.3.1"
EDITS = 200
DTYPES = {"float32": "f32", "float64": "f64", "float16": "f16", "int32": "i32", "int64": "i64", "bool": "b"}
INPUTS = ("pd_op.data", "builtin.parameter")
OP_LINE = re.compile(r'"(?P<name>\w+\.\w+)".*?\{(?P<attributes>.*)\} : .* -> (?P<results>.*)')
# Strings and places are matched only to be passed over.
IN_ATTRIBUTES = re.compile(rf'"[^"]*"|Place\(.*?\)|\b({"|".join(DTYPES)})\b|(?<![\w.])(-?\d[\d.e+-]*)')
IN_TYPE = re.compile(rf"({'|'.join(DTYPES.values())})(?=>)|(\d+)(?=x)")
# Paddle runs some ops with such a window, and gives finite numbers that mean nothing.
NONSENSE = re.compile(r"`(dilations|kernel_size)` must be at least 1")


class Edit(NamedTuple):
    model: str
    op: str
    change: str
    text: str


class Verdict(NamedTuple):
    edit: Edit
    errors: list[str]
    outcome: str

    @property
    def failed(self):
        return self.outcome not in ("ok", "nonsense")

    def __str__(self):
        why = (
            self.errors[0] if self.errors else " ".join(self.outcome.split("In user code:")[-1].split())[:200]
        )
        return f"{self.edit.model}: {self.edit.change}\n      {why}"


def sites(text):
    """Each number and dtype in an op's attributes, or in a parameter's type."""
    for line in OP_LINE.finditer(text):
        part, pattern = (
            ("results", IN_TYPE) if line["name"] == "builtin.parameter" else ("attributes", IN_ATTRIBUTES)
        )
        yield from ((line, site) for site in pattern.finditer(text, *line.span(part)) if site.lastindex)


def changed(old, draws):
    if old in DTYPES or old in DTYPES.values():
        choices = DTYPES if old in DTYPES else DTYPES.values()
    elif old.lstrip("-").isdigit():
        number = int(old)
        choices = map(str, (0, -1, -2, 1, number + 1, number - 1, number * 2, number + 3, 7))
    else:
        choices = ("0", "-1", "2", str(float(old) / 2))
    return draws.choice([choice for choice in choices if choice != old])


def random_edits(models, count, seed):
    draws = random.Random(seed)
    editable = [(name, text, found) for name, text in models.items() if (found := list(sites(text)))]
    draws.shuffle(editable)
    for index in range(count):
        name, text, found = editable[index % len(editable)]
        line, site = draws.choice(found)
        new = changed(site[0], draws)
        while line["name"] in INPUTS and new.startswith("-"):  # the model would no longer be static
            new = changed(site[0], draws)
        before, after = text[: site.start()], text[site.end() :]
        change = (
            f"{before[max(line.start(), site.start() - 40) :]}«{site[0]} → {new}»{after.splitlines()[0][:12]}"
        )
        yield Edit(name, line["name"], change, before + new + after)


def fix_and_export(text, path, release):
    """The errors that are left."""
    path.write_text(text, "utf-8")
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        run_pirls(["check", "--fix", "--paddle", release, str(path)])
    try:
        program = pirls.load(path, from_paddle=release)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            path.with_suffix(".json").write_text(pirls.dumps(program, paddle=release), "utf-8")
    except pirls.Error as error:
        path.with_suffix(".outcome").write_text("not exported", "utf-8")
        return [str(error)]
    return [each.message for each in pirls.check(program, paddle=release) if each.severity == "error"]


def judge(paddle, release, edits):
    edits = list(edits)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.pir") for index in range(len(edits))]
        errors = [
            fix_and_export(edit.text, path, release[:3]) for edit, path in zip(edits, paths, strict=True)
        ]
        paddle.run("run_programs.py", folder)
        outcomes = [path.with_suffix(".outcome").read_text("utf-8") for path in paths]
    return list(map(Verdict, edits, errors, outcomes))


def unedited(models):
    return [Edit(name, "unedited", "", text) for name, text in models.items()]


def written(paddle, script, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "programs")
        paddle.run(script, path, *arguments)
        return path.read_text("utf-8")


def static_models(paddle):
    return json.loads(written(paddle, "write_static_models.py"))


def static_cases(paddle, only):
    """The first trial of a case has no dynamic or empty dims."""
    records = map(json.loads, written(paddle, "write_shape_cases.py", 1, *only).splitlines())
    return {record["case"]: record["program"] for record in records if "program" in record}


def misses(verdicts):
    return [each for each in verdicts if each.failed and not each.errors]


def false_flags(verdicts):
    return [
        each
        for each in verdicts
        if each.outcome == "ok" and each.errors and not NONSENSE.search(each.errors[0])
    ]


def by_op(verdicts):
    groups = defaultdict(list)
    for verdict in verdicts:
        groups[verdict.edit.op].append(f"    {verdict}")
    return "\n".join(f"  {op} ({len(lines)})\n" + "\n".join(lines) for op, lines in sorted(groups.items()))


@pytest.mark.xdist_group(RELEASE)
def test_check_foresees_what_paddle_does_after_an_edit(paddle):
    models = static_models(paddle(RELEASE))
    verdicts = judge(paddle(RELEASE), RELEASE, [*unedited(models), *random_edits(models, EDITS, seed=0)])
    assert [(each.errors, each.outcome) for each in verdicts[: len(models)]] == [([], "ok")] * len(models)
    failures = sum(each.failed for each in verdicts)
    assert EDITS / 4 < failures < EDITS
    assert not false_flags(verdicts), by_op(false_flags(verdicts))
    assert len(misses(verdicts)) <= 0.05 * failures, by_op(misses(verdicts))


def main():
    parser = argparse.ArgumentParser(description="Compare `check` with Paddle on edited programs.")
    parser.add_argument("--cases", nargs="*", help="FAMILY or FAMILY.CASE; all if none is named")
    parser.add_argument("--edits", type=int, default=EDITS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--paddle", default=RELEASE)
    options = parser.parse_args()
    paddle = Paddle(executable(PADDLE_ENVS / options.paddle, "python"))
    models = static_models(paddle) if options.cases is None else static_cases(paddle, options.cases)
    before = judge(paddle, options.paddle, unedited(models))
    sound = {each.edit.model: each.edit.text for each in before if not each.failed and not each.errors}
    verdicts = judge(paddle, options.paddle, random_edits(sound, options.edits, options.seed))
    missed, flagged = misses(verdicts), false_flags(before + verdicts)
    failures = sum(each.failed for each in verdicts)
    ops = {line["name"] for text in sound.values() for line in OP_LINE.finditer(text)}
    print(f"Missed:\n{by_op(missed)}\nFlagged, but runs:\n{by_op(flagged)}")
    print(f"{len(verdicts)} edits of {len(sound)} programs with {len(ops)} ops: Paddle fails on {failures}.")
    print(f"`check` foresees {failures - len(missed)} of those, and flags {len(flagged)} that run.")


if __name__ == "__main__":
    main()
