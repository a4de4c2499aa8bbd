"""The inputs of a run: those that the user gives, and shapes and ranges for the rest."""

from collections.abc import Mapping, Sequence
from math import prod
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
from pirls.runner.made_up import Range, plain_range, range_of
from pirls.runner.other_formats import Types
from pirls.runner.runtime import Runtime
from pirls.runner.sizing import Place, Sizing
from pirls.runner.subject import Say, Subject

_USUAL_SIZE = 64  # of a dynamic dim
_SCALE_FACTOR = (1, 2)  # unequal, so that a swap shows, and exact to divide by
_USUAL_SIDE = 640  # of an image that is no input


class Wishes(NamedTuple):
    """What the user gave with `--shape`, `--feed` and `--seed`."""

    shapes: Mapping[str, Dims]
    files: Mapping[str, str]
    seed: int


class Input(NamedTuple):
    type: DenseTensor
    range: Range
    file: str | None = None
    row: tuple[float, ...] = ()  # what each row holds, in place of random numbers
    draw: int = 0  # another gives other numbers


Feed = Mapping[str, Input]


def as_data(feed: Feed, seed: int, aliases: Mapping[str, str]) -> list[Any]:
    """The feed as `arrays.run` takes it. An input's numbers follow from the seed and its alias or name."""
    data = []
    for name, (type, range, file, row, draw) in feed.items():
        key = f"{seed} {aliases.get(name, name)}" + (f" {draw}" if draw else "")
        data.append([name, dtype_name(type.dtype), type.dims, *((row, row) if row else range), key, file])
    return data


def types_of(feed: Feed) -> Types:
    return {name: each.type for name, each in feed.items()}


def with_types(feed: Feed, types: Types) -> Feed:
    return _suiting_the_image({name: each._replace(type=types[name]) for name, each in feed.items()})


def redrawn(feed: Feed, draw: int) -> Feed:
    """From the third draw on, floats keep to a part of their range, since pooling evens out plain noise."""

    def narrowed(each: Input) -> Range:
        low, high = each.range
        if draw < 2 or "float" not in dtype_name(each.type.dtype):
            return low, high
        width = (high - low) / (1 + draw // 2)
        return (low, low + width) if draw % 2 else (high - width, high)

    return {name: each._replace(range=narrowed(each), draw=draw) for name, each in feed.items()}


def is_mostly_made_up(feed: Feed) -> bool:
    """Whether the largest input is made up: beside a real image, a made-up mask need not matter."""
    drawn = [prod(each.type.dims) for each in feed.values() if not (each.file or each.row)]
    return max(drawn, default=0) > max((prod(e.type.dims) for e in feed.values() if e.file), default=0)


def given_dims(declared: Types, wishes: Wishes) -> list[Place]:
    """The dynamic dims that the user has set."""
    return [
        (name, at)
        for name, at in _dynamic_dims(declared)
        if name in wishes.files or (name in wishes.shapes and wishes.shapes[name][at] >= 0)
    ]


def free_dims(declared: Types, wishes: Wishes) -> list[Place]:
    """The dynamic dims that the user has left open. Inputs tend to share an axis, such as the batch."""
    given = {at for _, at in given_dims(declared, wishes)}
    return [(name, at) for name, at in _dynamic_dims(declared) if at not in given]


def _dynamic_dims(declared: Types) -> list[Place]:
    return [(name, at) for name, type in declared.items() for at, dim in enumerate(type.dims) if dim < 0]


def second_types(first: Types, declared: Types, shapes: Mapping[str, Dims], say: Say) -> Types:
    """`first` with the user's second `shapes`. A dynamic dim that equalled one of theirs follows it."""
    given = {}
    for name, dims in shapes.items():
        _reshaped(name, declared[name], dims, "--shape", say)  # which checks them
        given[name] = tuple(new if new >= 0 else old for new, old in zip(dims, first[name].dims, strict=True))
    moves = {(at, first[name].dims[at]): new for name, dims in given.items() for at, new in enumerate(dims)}

    def following(name: str) -> Dims:
        pairs = enumerate(zip(first[name].dims, declared[name].dims, strict=True))
        return tuple(moves.get((at, dim), dim) if stated < 0 else dim for at, (dim, stated) in pairs)

    return {name: type._replace(dims=given.get(name) or following(name)) for name, type in first.items()}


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
    loose = {name: _opened(type, types[name].dims) for name, type in declared.items()}
    sizing = Sizing(subjects, loose)
    types = sizing.fitted(_usual(types, given_dims(declared, wishes)), given_dims(loose, wishes))
    sizing.tell_faults(types, say)
    feed = {name: Input(type, plain_range(type, is_parameter=False)) for name, type in types.items()}
    for program in reversed(programs):
        feed |= made_up(program, types)
    chosen = _suiting_the_image(
        {name: each._replace(file=wishes.files.get(name)) for name, each in feed.items()}
    )
    for name, (type, (low, high), _, row, _) in chosen.items():
        if name not in wishes.files:
            dtype = dtype_name(type.dtype)
            high = high if "float" in dtype or "complex" in dtype else high - 1
            numbers = f"with rows of {[*row]}" if row else f"from {low:g} to {high:g} (seed {wishes.seed})"
            say(f'made up "{name}": {dtype} {[*type.dims]} {numbers}')
    return chosen


def _suiting_the_image(feed: Feed) -> Feed:
    """A detector clips and scales its boxes by these inputs, so random numbers would leave it none."""
    images = [each.type.dims for each in feed.values() if len(each.type.dims) == 4]
    sides = [dims[2:] if dims[1] <= 4 else dims[1:3] for dims in images if min(dims[1], dims[3]) <= 4]
    size = max(sides, key=prod, default=(_USUAL_SIDE, _USUAL_SIDE))
    rows = {"im_shape": size, "im_size": size, "im_info": (*size, 1), "scale_factor": _SCALE_FACTOR}
    return {
        name: each._replace(row=rows[name])
        if name in rows and not each.file and each.type.dims[-1:] == (len(rows[name]),)
        else each
        for name, each in feed.items()
    }


def _opened(declared: DenseTensor, dims: Dims) -> DenseTensor:
    """A static dim that the user overrides becomes dynamic, so that there are rules on it."""
    return declared._replace(
        dims=tuple(a if a == b else -1 for a, b in zip(declared.dims, dims, strict=True))
    )


def _usual(types: Types, given: Sequence[Place]) -> Types:
    """A dynamic dim has the size that the user gave another input on that axis."""
    has_batch = any(len(type.dims) > 1 for type in types.values())  # a lone vector is a sequence
    known = ({} if has_batch else {0: _USUAL_SIZE}) | {at: types[name].dims[at] for name, at in given}
    return {name: _sized(type, known) for name, type in types.items()}


def _sized(type: DenseTensor, known: Mapping[int, int]) -> DenseTensor:
    """The first dim is taken for the batch. `known` has sizes by axis."""
    return type._replace(
        dims=tuple(
            dim if dim >= 0 else known.get(at, _USUAL_SIZE if at else 1) for at, dim in enumerate(type.dims)
        )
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
        types[name] = known.get(name) or _sized(type, {})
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
