"""Finds the op at which a run fails, or first makes a NaN."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import prod
from pathlib import Path

from pirls.analysis.liveness import needed_ops
from pirls.base.findings import Error
from pirls.dialects.compat.failures import known_cause
from pirls.dialects.roles import given_name, role_of
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import Refusal
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor
from pirls.runner.failure import Failure
from pirls.runner.parts import tensors_of, working_ops
from pirls.runner.trial import Output, Trial

_MOST_ELEMENTS = 1 << 27  # that one run gives out


def failure_of(trial: Trial, part: Program) -> Failure | None:
    try:
        trial.run_part(part)
    except Failure as failure:
        return failure
    except Refusal:
        pass
    return None


def failing_op(trial: Trial, failure: Failure) -> Operation | None:
    """The end of the shortest start of the program that fails in the same way. A crash names no op."""
    ops = working_ops(trial.program.block)

    def fails(last: int) -> bool:
        found = failure_of(trial, trial.parts.of(ops[: last + 1]))
        return found is not None and found.is_like(failure)

    try:
        first = len(ops) if failure.is_hang else bisect_left(range(len(ops)), True, key=fails)
    except Error:  # the program is too broken to be taken apart
        return None
    # If the first op is enough, the fault may be the file's, such as its version.
    if first == len(ops) or (first == 0 and not (failure.op_name or failure.status is not None)):
        return None
    op = ops[first]
    inner = [each for each in op.walk() if each.name == failure.op_name]
    return inner[0] if len(inner) == 1 else op


def cure(trial: Trial, failure: Failure, op: Operation | None) -> str | None:
    """What `check` says of the op or of its constants, or else what Paddle's message is known to mean."""
    model, release = trial.subject.model, trial.runtime.release
    if model and op and release:
        document = model.document([release])
        places = {
            position_of(each) for each in (op, *op.walk(), *(value.op for value in op.operands if value))
        }
        for problem in document.problems(document.source.programs[0]):
            is_known = problem.rule == "known-failure" and trial.runtime.has_onednn
            if (problem.severity == "error" or is_known) and position_of(problem.op) in places:
                return problem.message
        if conflict := trial.values.conflicts.get(op):
            return f"the input shapes do not suit this op: {conflict}; choose others with --shape"
    made_up = (trial.subject.inputs[name] for name, each in trial.feed.items() if not each.file)
    if op and op.name == "pd_op.embedding" and any(-1 in type.dims for type in made_up):
        return "a made-up input may be longer than this table allows; choose a length with --shape"
    return known_cause(failure.text)


def values_behind(program: Program, outputs: Sequence[str]) -> list[tuple[Operation, Value]]:
    """In order, each tensor that these outputs depend on, with the op that computes it."""
    ends = [op for op in program.block.ops if role_of(op) == "output" and given_name(op) in outputs]
    needed = needed_ops(ends) if ends else {*program.block.ops}
    return [(op, value) for op in working_ops(program.block) if op in needed for value in tensors_of(op)]


def batches(trial: Trial, values: Sequence[Value]) -> Iterator[slice]:
    """Slices of the values that one run can give out. All at once would fill the memory."""
    start = elements = 0
    for at, value in enumerate(values, 1):
        type = trial.values.type_of(value)
        elements += prod(dim if dim >= 0 else 64 for dim in type.dims) if isinstance(type, DenseTensor) else 0
        if elements > _MOST_ELEMENTS or at == len(values):
            yield slice(start, at)
            start, elements = at, 0


def probe(trial: Trial, values: Sequence[Value], result: Path | None = None) -> list[Output]:
    """Runs the program as far as these values, and gives one output for each."""
    last = max(position_of(value.op) for value in values)
    ops = [op for op in working_ops(trial.program.block) if position_of(op) <= last]
    names = [trial.parts.name_of(value, "out") for value in values]
    outputs = trial.run_part(trial.parts.of(ops, dict(zip(names, values, strict=True))), result)
    by_name = {output.name: output for output in outputs}
    return [by_name[name] for name in names]


def first_nan(trial: Trial, outputs: Sequence[str]) -> Operation | None:
    """The first op behind these outputs that gives a NaN. Raises `Failure` or `Refusal`."""
    found = values_behind(trial.program, outputs)
    values = [value for _, value in found]
    for batch in batches(trial, values):
        for (op, _), output in zip(found[batch], probe(trial, values[batch]), strict=True):
            if output.nans:
                return op
    return None
