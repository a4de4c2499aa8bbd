"""Runs one model, or a part of it, in one runtime."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pirls.analysis.values import Values
from pirls.base.findings import Error
from pirls.dialects.op_table import table_of
from pirls.dialects.roles import FETCH
from pirls.documents.conversion import failure
from pirls.documents.files import DATA_SUFFIX, WEIGHTS_SUFFIX, reporting, weights_path
from pirls.formats.written import Packed
from pirls.ir.problems import Refusal
from pirls.ir.program import Program, Weight
from pirls.ir.types import Dims
from pirls.runner.failure import Failure
from pirls.runner.feed import Feed, analysed, as_data, made_up, types_of
from pirls.runner.parts import Parts, with_weights, working_ops
from pirls.runner.processes import paddle_can_open
from pirls.runner.runtime import Runtime
from pirls.runner.subject import Say, Subject
from pirls.serial.writer import write_json
from pirls.targets.legalize import port
from pirls.transform.migration import migrate
from pirls.weights.parameters import saved_parameters
from pirls.weights.stored import file_chunks


class Output(NamedTuple):
    name: str
    dtype: str
    dims: Dims
    bounds: tuple[float, float] | None  # None if it holds no number
    nans: int
    member: str  # its name in the `.npz` file


class Trial:
    """A subject on one predictor, which takes the `feeds` in turn.

    `aliases` has the inputs that the feeds name otherwise.
    """

    def __init__(
        self,
        subject: Subject,
        runtime: Runtime,
        feeds: Sequence[Feed],
        seed: int,
        aliases: Mapping[str, str] | None = None,
        program: Program | None = None,
    ) -> None:
        self.subject, self.runtime, self.feeds, self.seed = subject, runtime, feeds, seed
        self._aliases, self._program = aliases or {}, program
        self._own_feeds = [
            {name: feed[self._aliases.get(name, name)] for name in subject.inputs} for feed in feeds
        ]
        self.feed = self._own_feeds[-1]
        self.types = types_of(self.feed)

    def fed(self, feeds: Sequence[Feed]) -> "Trial":
        return Trial(self.subject, self.runtime, feeds, self.seed, self._aliases, self._program)

    def of(self, program: Program) -> "Trial":
        """A trial whose parts are those of `program`, which was made from the subject's."""
        return Trial(self.subject, self.runtime, self.feeds, self.seed, self._aliases, program)

    @property
    def program(self) -> Program:
        return self._program or self.subject.program

    @cached_property
    def values(self) -> Values:
        return analysed(self.program, self.types)

    @cached_property
    def parts(self) -> Parts:
        return Parts(self.program, self.values, is_for_onednn=self.runtime.has_onednn)

    def run(self, result: Path | None, say: Say) -> list[Output]:
        """The outputs of the last feed. Raises `Failure`. `result` becomes an `.npz` file."""
        return self.run_each([result], say)[-1]

    def failure(self, say: Say) -> Failure | None:
        """Runs the model only to see how it fails."""
        try:
            self.run(None, say)
        except Failure as failure:
            return failure
        return None

    def run_each(self, results: Sequence[Path | None], say: Say) -> list[list[Output]]:
        """The outputs of each feed. Those of the last feeds go to the files `results`."""
        subject, model = self.subject, self.subject.model
        if not model:
            return self._run(self._as_it_is(say), self._own_feeds, results)
        program, source = model.program, model.document().source
        if not any(op.name == FETCH for op in program.block.ops):
            if not (ops := working_ops(program.block)):
                raise Error(f"cannot run {subject.path}: it has no outputs, and no op that computes")
            say(f"{subject.path} has no `{FETCH}`, so the results that no op uses are its outputs")
            program = self.parts.of(ops)
        elif (
            source.form == "json"
            and subject.parameters
            and not self.runtime.target
            and Path(subject.path).is_file()
        ):
            return self._run(self._as_it_is(say), self._own_feeds, results)
        if self.runtime.target:
            say(f"converting {subject.path} for {self.runtime.title}")
        try:
            return self._run(
                write_for_runtime(with_weights(program), subject, self.runtime), self._own_feeds, results
            )
        except Refusal as refusal:
            if program is not model.program:
                raise Error(f"cannot run {subject.path}: {refusal.problems[0].message}") from None
            raise failure(subject.path, map(model.document().place, refusal.problems)) from None

    def run_part(self, part: Program, result: Path | None = None) -> list[Output]:
        """Raises `Failure`, or `Refusal` if the part cannot be converted for the runtime."""
        inputs = made_up(part, self.types)
        feeds = [{name: feed.get(name, each) for name, each in inputs.items()} for feed in self._own_feeds]
        return self._run(write_for_runtime(with_weights(part), self.subject, self.runtime), feeds, [result])[
            -1
        ]

    def _as_it_is(self, say: Say) -> tuple[str, str]:
        """The user's own files, so that the runtime meets what it would in their program."""
        subject = self.subject
        if not subject.has_weights:
            with reporting("read", subject.path):
                content = Path(subject.path).read_bytes()
            return _written(self.runtime, Path(subject.path).suffix, content, subject.weights.values())
        files = subject.path, weights_path(subject.path) or ""
        if paddle_can_open(subject.path) or not self.runtime.is_by_paddle:
            return files
        say(f"on Windows, Paddle opens only paths in ASCII, so this runs a copy of {subject.path}")
        with reporting("copy", subject.path):
            model, weights = (
                shutil.copyfile(file, _own_file(self.runtime, Path(file).suffix)) for file in files
            )
        return str(model), str(weights)

    def _run(
        self, files: tuple[str, str], feeds: Sequence[Feed], results: Sequence[Path | None]
    ) -> list[list[Output]]:
        paths = [None] * (len(feeds) - len(results)) + [each and str(each) for each in results]
        (inputs, result), *later = zip(
            (as_data(each, self.seed, self._aliases) for each in feeds), paths, strict=True
        )
        found = self.runtime.do(
            "arrays.run", model=files[0], weights=files[1], inputs=inputs, result=result, later=later
        )
        return [
            [Output(name, dtype, tuple(dims), *rest) for name, dtype, dims, *rest in run] for run in found
        ]


def write_for_runtime(program: Program, subject: Subject, runtime: Runtime) -> tuple[str, str]:
    """The paths of a model and its weights. Text goes to the runtime's release, while JSON keeps its own."""
    assert subject.model
    if runtime.target:
        ported = port(program, runtime.target.at(subject.model.document().options.opset))
        if ported.pack:
            return _packed(_own_file(runtime, runtime.target.suffix), ported.pack), ""
        return _written(runtime, runtime.target.suffix, ported.content(), _weights_of(ported.program))
    if (
        subject.model.document().source.form == "text"
        and runtime.release
        and runtime.release.version != program.version
    ):
        program = migrate(program, runtime.release).program
    return _written(runtime, ".json", write_json(program, table_of(program)).encode(), _weights_of(program))


def _weights_of(program: Program) -> list[Weight]:
    return [program.weights[op] for op in saved_parameters(program)]


def _own_file(runtime: Runtime, suffix: str) -> Path:
    return runtime.worker.folder / f"model{suffix.lower()}"


def _packed(model: Path, pack: Callable[[str], Packed]) -> str:
    data_name = model.name + DATA_SUFFIX
    for name, chunks in zip((model.name, data_name), pack(data_name), strict=True):
        with reporting("write", str(model)), model.with_name(name).open("wb") as stream:
            stream.writelines(chunks or ())
    return str(model)


def _written(runtime: Runtime, suffix: str, content: bytes, weights: Iterable[Weight]) -> tuple[str, str]:
    model, beside = _own_file(runtime, suffix), _own_file(runtime, WEIGHTS_SUFFIX)
    with reporting("write", str(model)), beside.open("wb") as stream:
        model.write_bytes(content)
        stream.writelines(file_chunks(weights))
    return str(model), str(beside)
