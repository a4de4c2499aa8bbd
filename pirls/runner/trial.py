"""Runs one model, or a part of it, in one runtime."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pirls.analysis.values import Values
from pirls.base.findings import Error
from pirls.dialects.op_table import table_of
from pirls.dialects.roles import FETCH
from pirls.documents.conversion import failure
from pirls.documents.files import reporting, weights_path
from pirls.ir.problems import Refusal
from pirls.ir.program import Program
from pirls.ir.types import Dims
from pirls.ir.weight import Weight
from pirls.models.parameters import saved_parameters
from pirls.runner.feed import Feed, Wishes, analysed, as_data, choose_feed, made_up
from pirls.runner.parts import Parts, with_weights, working_ops
from pirls.runner.runtime import Runtime
from pirls.runner.subject import Say, Subject, supply_weights
from pirls.serial.writer import write_json
from pirls.targets.porting import port
from pirls.transform.migration import migrate
from pirls.weights.writing import file_chunks


class Output(NamedTuple):
    name: str
    dtype: str
    dims: Dims
    bounds: tuple[float, float] | None  # None if it holds no number
    nans: int


class Trial:
    """`aliases` gives the name by which each input is known in `feed`, where that is another."""

    def __init__(
        self,
        subject: Subject,
        runtime: Runtime,
        feed: Feed,
        seed: int,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.subject, self.runtime, self.seed = subject, runtime, seed
        self._aliases = aliases or {}
        self.feed = {name: feed[self._aliases.get(name, name)] for name in subject.inputs}
        self.types = {name: each.type for name, each in self.feed.items()}

    @cached_property
    def values(self) -> Values:
        return analysed(self.subject.program, self.types)

    @cached_property
    def parts(self) -> Parts:
        return Parts(self.subject.program, self.values, is_for_onednn=self.runtime.name == "onednn")

    def run(self, result: Path | None, say: Say) -> list[Output]:
        """Raises `Failure`. `result` becomes an `.npz` file."""
        subject, model = self.subject, self.subject.model
        if not model:
            return self._run(self._as_it_is(), self.feed, result)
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
            return self._run(self._as_it_is(), self.feed, result)
        if self.runtime.target:
            say(f"converting {subject.path} for {self.runtime.title}")
        try:
            return self._run(write_files(with_weights(program), subject, self.runtime), self.feed, result)
        except Refusal as refusal:
            if program is not model.program:
                raise Error(f"cannot run {subject.path}: {refusal.problems[0].message}") from None
            raise failure(subject.path, map(model.document().place, refusal.problems)) from None

    def run_part(self, part: Program, result: Path | None = None) -> list[Output]:
        """Raises `Failure`, or `Refusal` if the part cannot be converted for the runtime."""
        feed = {name: self.feed.get(name, each) for name, each in made_up(part, self.types).items()}
        return self._run(write_files(with_weights(part), self.subject, self.runtime), feed, result)

    def _as_it_is(self) -> tuple[str, str]:
        """The user's own files, so that the runtime meets what it would in their program."""
        subject = self.subject
        if subject.has_weights:
            return subject.path, weights_path(subject.path) or ""
        with reporting("read", subject.path):
            content = Path(subject.path).read_bytes()
        return _written(self.runtime, Path(subject.path).suffix, content, subject.weights.values())

    def _run(self, files: tuple[str, str], feed: Feed, result: Path | None) -> list[Output]:
        inputs = as_data(feed, self.seed, self._aliases)
        found = self.runtime.do(
            "arrays.run", model=files[0], weights=files[1], inputs=inputs, result=result and str(result)
        )
        return [Output(name, dtype, tuple(dims), bounds, nans) for name, dtype, dims, bounds, nans in found]


def write_files(program: Program, subject: Subject, runtime: Runtime) -> tuple[str, str]:
    """The paths of a model and its weights. Text goes to the runtime's release, while JSON keeps its own."""
    assert subject.model
    if runtime.target:
        program, pdmodel, *_ = port(program, runtime.target)
        assert pdmodel
        return _written(runtime, runtime.target.suffix, pdmodel(), weights_of(program))
    if (
        subject.model.document().source.form == "text"
        and runtime.release
        and runtime.release.version != program.version
    ):
        program = migrate(program, runtime.release).program
    return _written(runtime, ".json", write_json(program, table_of(program)).encode(), weights_of(program))


def weights_of(program: Program) -> list[Weight]:
    return [program.weights[op] for op in saved_parameters(program)]


def _written(runtime: Runtime, suffix: str, content: bytes, weights: Iterable[Weight]) -> tuple[str, str]:
    model, beside = (runtime.worker.folder / f"model{each}" for each in (suffix.lower(), ".pdiparams"))
    with reporting("write", str(model)), beside.open("wb") as stream:
        model.write_bytes(content)
        stream.writelines(file_chunks(weights))
    return str(model), str(beside)


def trial_of(path: str, runtime: Runtime, wishes: Wishes, say: Say) -> Trial:
    subject = Subject(path, runtime.release)
    supply_weights([subject], wishes.seed, say)
    return Trial(subject, runtime, choose_feed([subject], subject.inputs, runtime, wishes, say), wishes.seed)
