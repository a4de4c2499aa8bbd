"""The inputs of a run: those that the user gives, and shapes and ranges for the rest."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pirls.analysis.propagation import analyse
from pirls.analysis.values import Values
from pirls.base.findings import Error
from pirls.base.suggestions import suggest
from pirls.dialects.op_table import table_of
from pirls.dialects.registry import dtype_name
from pirls.dialects.roles import given_name, role_of
from pirls.documents.files import reporting
from pirls.ir.operations import Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor, Dims, dims_compatible
from pirls.runner.failure import Failure
from pirls.runner.pdmodel import Types
from pirls.runner.ranges import Range, plain_range, range_of
from pirls.runner.runtime import Runtime
from pirls.runner.subject import Say, Subject

_SIZES = (64, 224, 32, 16, 8, 4, 2, 1)  # for dynamic dims, the first that the model's shapes allow


class Wishes(NamedTuple):
    shapes: Mapping[str, Dims]
    files: Mapping[str, str]
    seed: int


class Input(NamedTuple):
    type: DenseTensor
    range: Range
    file: str | None = None


Feed = Mapping[str, Input]


def as_data(feed: Feed, seed: int, aliases: Mapping[str, str]) -> list[Any]:
    """For the job that makes the arrays. An input's numbers follow from the seed and its alias or name."""
    return [
        [name, dtype_name(type.dtype), type.dims, *range, f"{seed} {aliases.get(name, name)}", file]
        for name, (type, range, file) in feed.items()
    ]


def choose_feed(
    subjects: Sequence[Subject], declared: Types, runtime: Runtime, wishes: Wishes, say: Say
) -> Feed:
    for name in (*wishes.shapes, *wishes.files):
        if name not in declared:
            listed = ", ".join(f'"{each}"' for each in declared) or "none"
            advice = suggest(name, declared).advice(quote='"') or f"; the model has {listed}"
            raise Error(f'no input is named "{name}"{advice}')
    types = dict(declared)
    for name, dims in wishes.shapes.items():
        types[name] = _reshaped(name, types[name], dims, "--shape", say)
    for name, file in wishes.files.items():
        types[name] = _of_file(name, types[name], file, runtime, say)
        if not dims_compatible(wishes.shapes.get(name, types[name].dims), types[name].dims):
            raise Error(f'--shape gives "{name}" another shape than {file} has: {[*types[name].dims]}')
    programs = [subject.program for subject in subjects if subject.model]
    types = _fitting(types, programs)
    feed = {name: Input(type, plain_range(type, is_parameter=False)) for name, type in types.items()}
    for program in reversed(programs):
        feed |= made_up(program, types)
    for name, (type, (low, high), _) in feed.items():
        if name not in wishes.files:
            dtype = dtype_name(type.dtype)
            high = high if "float" in dtype or "complex" in dtype else high - 1
            say(f'made up "{name}": {dtype} {[*type.dims]} from {low:g} to {high:g} (seed {wishes.seed})')
    return {name: each._replace(file=wishes.files.get(name)) for name, each in feed.items()}


def _fitting(types: Types, programs: Sequence[Program]) -> Types:
    choices = [{name: _sized(type, size) for name, type in types.items()} for size in _SIZES]
    if choices[0] == choices[1]:
        return choices[0]
    return next(
        (each for each in choices if not any(analysed(p, each).conflicts for p in programs)), choices[0]
    )


def _sized(type: DenseTensor, size: int) -> DenseTensor:
    """The first dim is taken for the batch."""
    return type._replace(
        dims=tuple(dim if dim >= 0 else size if at else 1 for at, dim in enumerate(type.dims))
    )


def _inputs(program: Program) -> dict[str, Value]:
    return {given_name(op): op.results[0] for op in program.block.ops if role_of(op) == "input"}


def analysed(program: Program, types: Types) -> Values:
    given = {value: types[name] for name, value in _inputs(program).items() if name in types}
    return analyse(program, table_of(program), given)


def made_up(program: Program, known: Types) -> dict[str, Input]:
    inputs, types = _inputs(program), Types()
    for name, value in inputs.items():
        type = best_type(value)
        assert isinstance(type, DenseTensor)
        types[name] = known.get(name) or _sized(type, _SIZES[0])
    values, table = analysed(program, types), table_of(program)
    return {
        name: Input(types[name], range_of(value, values, table, is_parameter=False))
        for name, value in inputs.items()
    }


def _reshaped(name: str, type: DenseTensor, dims: Dims, origin: str, say: Say) -> DenseTensor:
    contrast = f'{origin} gives "{name}" the shape {[*dims]}, but the model declares {[*type.dims]}'
    if len(dims) != len(type.dims):
        raise Error(contrast)
    if not dims_compatible(dims, type.dims):
        say(contrast)  # which Paddle does not enforce
    return type._replace(
        dims=tuple(new if new >= 0 else old for new, old in zip(dims, type.dims, strict=True))
    )


def _of_file(name: str, type: DenseTensor, file: str, runtime: Runtime, say: Say) -> DenseTensor:
    with reporting("read", file), open(file, "rb"):
        pass
    try:
        dtype, dims = runtime.do("arrays.header", path=file)
    except Failure as failure:
        raise Error(f"cannot read {file} as an array from `numpy.save`: {failure.cause}") from None
    if dtype != (wanted := dtype_name(type.dtype)):
        if dtype.lstrip("u")[:3] != wanted.lstrip("u")[:3]:
            raise Error(f'{file} holds {dtype}, but the input "{name}" is {wanted}')
        say(f'{file} holds {dtype}, which is cast to {wanted} for "{name}"')
    return _reshaped(name, type, tuple(dims), file, say)
