"""Takes ops out of a failing model for as long as it fails in the same way."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pirls.base.findings import Error
from pirls.dialects.op_table import table_of
from pirls.ir.operations import Operation
from pirls.ir.problems import Refusal
from pirls.ir.program import Program
from pirls.project.binding import Binding
from pirls.project.files import reporting, weights_path
from pirls.project.saving import destination, write_model
from pirls.runner import processes
from pirls.runner.blame import failure_of
from pirls.runner.failure import Failure, hung, status_words
from pirls.runner.feed import analysed
from pirls.runner.parts import Parts, with_weights, working_ops
from pirls.runner.subject import Say, Subject
from pirls.runner.trial import Trial
from pirls.serial.writer import write_json
from pirls.text.printer import print_program


class Case(NamedTuple):
    """A model, and how to see whether it fails. Each function gives None if it does not."""

    subject: Subject
    parts: Parts
    try_part: Callable[[Program], Failure | None]
    try_whole: Callable[[], Failure | None]


class Reduction:
    """`smallest` is always a program that has failed, so it can be interrupted."""

    def __init__(self, program: Program, parts: Parts, still_fails: Callable[[Program], bool]) -> None:
        self.smallest = program
        self._ops: Sequence[Operation] = working_ops(program.block)
        self._parts, self._still_fails = parts, still_fails
        self._tried: set[tuple[Operation, ...]] = set()

    def run(self) -> None:
        self._take(self._ops)  # which drops unused parameters
        size = len(self._ops)
        while True:
            size = max(1, min(size, len(self._ops)) // 2)
            if not self._drop_runs(size) and size == 1:
                blocks = (block for op in self._ops for region in op.regions for block in region.blocks)
                if not any(self._take(working_ops(block)) for block in blocks):
                    return
                size = len(self._ops)

    def _drop_runs(self, size: int) -> bool:
        """From the end, since a start of the program still has the inputs that it had."""
        before = self._ops
        for end in range(len(before), 0, -size):
            self._take([*self._ops[: max(end - size, 0)], *self._ops[end:]])
        return self._ops is not before

    def _take(self, ops: Sequence[Operation]) -> bool:
        if not ops or (key := tuple(ops)) in self._tried:
            return False
        self._tried.add(key)
        try:
            part = self._parts.of(ops)
            part = with_weights(part) if self.smallest.weights else part
            if not self._still_fails(part):
                return False
        except (Error, Refusal):  # these ops make no program
            return False
        self.smallest, self._ops = part, ops
        return True


def result_path(subject: Subject, output: str) -> str:
    """Refuses now what saving would refuse after minutes of work."""
    file = destination(output)
    own = {os.path.realpath(each) for each in (subject.path, weights_path(subject.path)) if each}
    if any(os.path.realpath(each) in own for each in (file, weights_path(file)) if each):
        raise Error(
            f"cannot write {output}: that would replace {subject.path} or its weights; choose another name"
        )
    if not os.path.isdir(folder := os.path.dirname(file) or ".") and file == output:
        raise Error(f"cannot write {output}: there is no folder {folder}")
    return file


def save(program: Program, file: str) -> None:
    table = table_of(program)
    content = (
        write_json(program, table)
        if file.lower().endswith(".json")
        else print_program(program, table, exact=True)
    )
    with reporting("write", file):
        os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
    write_model(content, Binding(program, None), file)


def case_of_runtime(trial: Trial, say: Say) -> Case:
    def try_whole() -> Failure | None:
        try:
            trial.run(None, say)
        except Failure as failure:
            return failure
        return None

    return Case(trial.subject, trial.parts, partial(failure_of, trial), try_whole)


def case_of_command(subject: Subject, command: str, folder: Path, seconds: float) -> Case:
    """The shell runs `command`, with a model's path in the place of `{}`."""
    assert subject.model
    is_json = subject.model.document().source.form == "json"
    candidate, log = folder / "model" / ("inference.json" if is_json else "model.pir"), folder / "log"
    quoted = subprocess.list2cmdline([candidate]) if os.name == "nt" else shlex.quote(str(candidate))

    def try_part(program: Program) -> Failure | None:
        shutil.rmtree(candidate.parent, ignore_errors=True)  # with whatever the command wrote there
        save(program, str(candidate))
        with log.open("wb") as stream:
            line = command.replace("{}", quoted)
            process = processes.start(
                line, shell=True, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream
            )
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            return hung(seconds)
        finally:
            processes.end(process)
        return (
            Failure(status_words(status), log.read_text("utf-8", "replace"), status=status)
            if status
            else None
        )

    parts = Parts(subject.program, analysed(subject.program, {}))
    return Case(subject, parts, try_part, partial(try_part, subject.program))
