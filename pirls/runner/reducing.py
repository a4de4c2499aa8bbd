"""Takes ops out of a failing model for as long as it fails in the same way."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from string import Template
from typing import NamedTuple

from pirls.base.findings import Error
from pirls.dialects.op_table import table_of
from pirls.dialects.roles import role_of
from pirls.documents.document import Document
from pirls.documents.files import WEIGHTS_SUFFIX, is_same_file, weights_path
from pirls.ir.cloning import Clone
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import Refusal
from pirls.ir.program import Program
from pirls.ir.types import compatible
from pirls.models.contents import Contents
from pirls.models.destinations import destination
from pirls.models.writing import write_files
from pirls.runner import processes
from pirls.runner.blame import failure_of
from pirls.runner.failure import Failure, status_words
from pirls.runner.feed import analysed
from pirls.runner.other_formats import Types
from pirls.runner.parts import Parts, with_weights, working_ops
from pirls.runner.shell import decoded, quoted
from pirls.runner.subject import Say, Subject
from pirls.runner.trial import Trial
from pirls.serial.writer import write_json
from pirls.text.printer import print_program
from pirls.transform.editor import Editor
from pirls.weights.parameters import saved_parameters
from pirls.weights.stored import file_chunks

_HARMLESS = Template("""// pir version=$version
{
    (%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(undefined:0),shape:[2]} : () -> tensor<2xf32>
    (%1) = "pd_op.$name" (%0) {} : (tensor<2xf32>) -> tensor<2xf32>
    (%2) = "pd_op.fetch" (%1) {col:0,name:"y"} : (tensor<2xf32>) -> tensor<2xf32>
}""")


class Case(NamedTuple):
    """A model, and how to see whether it fails. Each function gives None if it does not."""

    subject: Subject
    types: Types  # of the inputs, as they are fed
    try_part: Callable[[Program], Failure | None]
    try_whole: Callable[[], Failure | None]


class Reduction:
    """The search. `smallest` is always a program that has failed, so it can be interrupted."""

    def __init__(
        self,
        program: Program,
        types: Types,
        still_fails: Callable[[Program], bool],
        on_shrinking: Callable[[Program], None],
    ) -> None:
        self.smallest = program
        self._types, self._still_fails, self._on_shrinking = types, still_fails, on_shrinking

    def run(self) -> None:
        self._drop_ops()
        while any(self._take(partial(_bypassed, self.smallest, *each)) for each in _bypasses(self.smallest)):
            self._drop_ops()

    def _drop_ops(self) -> None:
        """Drops runs of ops that halve in length, from the end: a start of the program keeps its inputs."""
        parts = Parts(self.smallest, analysed(self.smallest, self._types))
        ops = working_ops(self.smallest.block)
        tried: set[tuple[Operation, ...]] = {()}

        def keeps(chosen: list[Operation]) -> bool:
            nonlocal ops
            if tuple(chosen) in tried:
                return False
            tried.add(tuple(chosen))
            if fails := self._take(partial(parts.of, chosen)):
                ops = chosen
            return fails

        keeps(ops)  # which drops what is unused
        size = len(ops)
        while True:
            size, before = max(1, min(size, len(ops)) // 2), ops
            for end in range(len(ops), 0, -size):
                keeps([*ops[: max(end - size, 0)], *ops[end:]])
            if size == 1 and ops is before:
                blocks = (block for op in ops for block in op.blocks())
                if not any(keeps(working_ops(block)) for block in blocks):
                    return
                size = len(ops)

    def _take(self, make: Callable[[], Program]) -> bool:
        try:
            candidate = with_weights(make()) if self.smallest.weights else make()
            if not self._still_fails(candidate):
                return False
        except (Error, Refusal):  # these ops make no program
            return False
        before, self.smallest = self.smallest, candidate
        if len([*candidate.walk()]) != len([*before.walk()]):
            self._on_shrinking(candidate)  # only now, so that Ctrl-C keeps what was announced
        return True


def _bypasses(program: Program) -> Iterator[tuple[Value, Value]]:
    """Each result that an operand of its op could stand in for, as with a norm between two ops that fuse."""
    for op in working_ops(program.block):
        for result in op.results[:1] if not any(value.uses for value in op.results[1:]) else ():
            alike = (
                value
                for value in op.operands
                if value and value.type and result.type and compatible(value.type, result.type)
            )
            if any(not role_of(user) for user in result.uses):
                yield from ((result, value) for value in alike)


def _bypassed(program: Program, result: Value, operand: Value) -> Program:
    clone = Clone(program)
    editor = Editor(clone.program)
    editor.replace_all_uses(clone.values[result], clone.values[operand])
    editor.erase(clone.values[result].op)
    return clone.program


def harmless_programs(version: int) -> Iterator[Program]:
    """Programs of one common op, which a tool that works at all will take."""
    for name in ("relu", "sigmoid"):
        yield Document(_HARMLESS.substitute(version=version, name=name)).source.programs[0]


def result_path(subject: Subject, output: str) -> str:
    """The file to write. Refuses now what saving would refuse after minutes of work."""
    file = destination(output)
    own = [each for each in (subject.path, weights_path(subject.path)) if each]
    if any(is_same_file(new, old) for new in (file, weights_path(file)) if new for old in own):
        raise Error(
            f"cannot write {output}: that would replace {subject.path} or its weights; choose another name"
        )
    if not os.path.isdir(folder := os.path.dirname(file) or ".") and file == output:
        raise Error(f"cannot write {output}: there is no folder {folder}")
    return file


def contents_of(program: Program, file: str) -> Contents:
    table = table_of(program)
    text = (
        write_json(program, table)
        if file.lower().endswith(".json")
        else print_program(program, table, exact=True)
    )
    weights = [program.weights[op] for op in saved_parameters(program)] if program.weights else None
    return Contents(text.encode(errors="backslashreplace"), weights, [])


def case_of_runtime(trial: Trial, say: Say) -> Case:
    return Case(trial.subject, trial.types, partial(failure_of, trial), partial(trial.failure, say))


def case_of_command(subject: Subject, command: str, folder: Path, seconds: float) -> Case:
    """The shell runs `command`, with a model's path in the place of `{}`."""
    assert subject.model
    is_json = subject.model.document().source.form == "json"
    candidate, log = folder / "model" / ("inference.json" if is_json else "model.pir"), folder / "log"

    def try_part(program: Program) -> Failure | None:
        shutil.rmtree(candidate.parent, ignore_errors=True)  # with whatever the command wrote there
        candidate.parent.mkdir()
        text, weights, *_ = contents_of(program, candidate.name)
        write_files(
            str(candidate),
            [text],
            (str(candidate.with_suffix(WEIGHTS_SUFFIX)), file_chunks(weights) if weights else None),
            {},
        )
        with log.open("wb") as stream:
            line = command.replace("{}", quoted(str(candidate)))
            process = processes.start(
                line, shell=True, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream
            )
        try:
            status = processes.waited(process.wait, seconds)
        except Failure as hang:
            return hang
        finally:
            processes.end(process)
        return Failure(status_words(status), decoded(log.read_bytes()), status=status) if status else None

    return Case(subject, {}, try_part, partial(try_part, subject.program))
