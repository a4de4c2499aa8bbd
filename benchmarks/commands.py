"""The command line, as whole processes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.editing import named_op, reworded
from benchmarks.processes import PIRLS, median_cost
from benchmarks.programs import FOLDER, Program
from benchmarks.table import Row, Setup, heading

_LOAD = (
    "import sys, paddle; paddle.enable_static(); "
    "paddle.base.core.deserialize_pir_program(sys.argv[1], paddle.static.Program())"
)
_RULE = f"==={'-' * 60}==="


class Command(NamedTuple):
    title: str
    arguments: tuple[str | Path, ...]
    status: int = 0
    outputs: tuple[Path, ...] = ()


def check(setup: Setup) -> Iterator[Row | str]:
    programs = [setup.program(name) for name in setup.compared]
    yield heading("`pirls check` on the JSON, against importing Paddle and loading it")
    for program in programs:
        ours = median_cost(setup.repeats, PIRLS, "check", program.json)
        theirs = median_cost(setup.repeats, setup.paddle, "-c", _LOAD, program.json)
        yield Row(program.name, ours.seconds, theirs.seconds, 0.4)


def summaries(setup: Setup) -> Iterator[Row | str]:
    yield heading("`pirls info` and `pirls diff`, against `pirls check` on the same form")
    for program in map(setup.program, setup.compared):
        seconds = {
            each.title: median_cost(setup.repeats, PIRLS, *each.arguments, status=each.status).seconds
            for each in _commands(program)
            if each.arguments[0] in ("check", "info", "diff")
        }
        yield Row(f"`info` on {program.name}", seconds["`info`"], seconds["`check` JSON"], 2)
        yield Row(f"`diff` on {program.name}", seconds["`diff`"], seconds["`check` text"], 4)


def scaling(setup: Setup) -> Iterator[Row | str]:
    for name, commands in (("adamw", _commands), ("encoder", _writing_commands)):
        pairs = zip(commands(setup.program(f"{name}-x8")), commands(setup.program(name)), strict=True)
        yield heading(f"Commands on {name}-x8, against {name}")
        for pair in pairs:
            large, small = (
                median_cost(setup.repeats, PIRLS, *it.arguments, status=it.status, outputs=it.outputs)
                for it in pair
            )
            yield Row(f"{pair[0].title}, time", large.seconds, small.seconds, 10)
            yield Row(f"{pair[0].title}, memory", large.megabytes, small.megabytes, 10, "MB")


def _commands(program: Program) -> list[Command]:
    """Those that take any program."""
    changed, log = _after_a_pass(program)
    return [
        Command("`check` text", ("check", program.text)),
        Command("`check` JSON", ("check", program.json)),
        Command("`convert` to JSON", ("convert", program.text)),
        Command("`convert` to text", ("convert", program.json)),
        Command("`declare`", ("declare", program.json)),
        Command("`diff`", ("diff", program.text, changed), status=1),
        Command("`find`", ("find", "add(matmul(_, $weight), _)", program.json)),
        Command("`format`", ("format", "--check", program.text)),
        Command("`graph`", ("graph", program.text)),
        Command("`info`", ("info", program.json)),
        Command("`passes`", ("passes", log)),
    ]


def _writing_commands(model: Program) -> list[Command]:
    """Those that need a model for inference, with its weights."""

    def writing(title: str, suffix: str, *arguments: str) -> Command:
        output = FOLDER / f"written-as-{suffix[1:]}{suffix}"  # two models may not share their weights
        outputs = output, output.with_suffix(".pdiparams")
        return Command(title, (*arguments, model.json, "-o", output), outputs=outputs)

    image = "c0_x" if model.name.endswith("-x8") else "x"
    return [
        writing("`edit --shape --simplify`", ".json", "edit", f"--shape={image}=2,8,4,4", "--simplify"),
        writing("`convert --target lite`", ".pdmodel", "convert", "--target=lite"),
        writing("`convert --target onnx`", ".onnx", "convert", "--target=onnx"),
    ]


def _after_a_pass(program: Program) -> tuple[Path, Path]:
    """The program with one op changed, and the log of a pass that does so."""
    lines = program.lines()
    before = "\n".join(lines)
    index = named_op(lines, len(lines) // 2)
    lines[index] = reworded(lines[index], "_changed")
    after = "\n".join(lines)
    changed, log = FOLDER / f"{program.name}-changed.pir", FOLDER / f"{program.name}.log"
    changed.write_text(after, encoding="utf-8")
    log.write_text(_dump("before", before) + _dump("after", after), encoding="utf-8")
    return changed, log


def _dump(moment: str, text: str) -> str:
    return f"{_RULE}\n        IRPrinting on builtin.module {moment} renaming_pass pass\n{_RULE}\n{text}\n\n"
