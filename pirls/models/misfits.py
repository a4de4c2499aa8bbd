"""Compares a model's parameters with the weights file beside it."""

import os
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

from pirls.base.wording import counted, shortened
from pirls.ir.operations import Operation
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor, dims_compatible
from pirls.lint.rule import Rule
from pirls.lint.rules.files import DAMAGED_WEIGHTS, MISSING_WEIGHTS, UNPORTABLE_WEIGHTS, WEIGHTS_MISMATCH
from pirls.serial.impostors import HEAD_SIZE, impostor
from pirls.weights.headers import BadWeights, StoredTensor, Truncated, stored_tensors
from pirls.weights.parameters import parameter_name, saved_parameters, saved_variables

_PARTIAL_LOAD = '"Not allowed to load partial data via load_combine_op"'


class Misfit(NamedTuple):
    """Why a weights file does not fit a program."""

    rule: Rule
    message: str  # follows the name of the weights file
    op: Operation | None = None


def weights_misfit(program: Program, path: str) -> Misfit | None:
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise OSError("it is not a file")
        with open(path, "rb") as stream:
            return _misfit(stream, saved_parameters(program), saved_variables(program))
    except FileNotFoundError:
        count = counted(len(parameters := saved_parameters(program)), "parameter")
        return Misfit(MISSING_WEIGHTS, f"is missing, and the model has {count}") if parameters else None
    except OSError as error:
        return Misfit(DAMAGED_WEIGHTS, f"cannot be read: {error.strerror or error}")


def _misfit(stream: BinaryIO, parameters: list[Operation], variables: list[Operation]) -> Misfit | None:
    head = stream.read(HEAD_SIZE)
    if not variables:
        return None  # Paddle does not read the file
    if not head:
        return Misfit(DAMAGED_WEIGHTS, f"is empty, but should hold {counted(len(variables), 'tensor')}")
    if any(head[:4]) and (what := impostor(head)):
        return Misfit(DAMAGED_WEIGHTS, f"is {what}")
    misfit = _difference(stream, parameters)
    if misfit is None or variables == parameters:
        return misfit
    # Paddle's two loaders disagree about this model, and Python's is the one that matches its exporter.
    return _difference(stream, variables) or _unportable(parameters, variables)


def _unportable(parameters: list[Operation], variables: list[Operation]) -> Misfit:
    if inputs := [op for op in variables if op.name == "pd_op.data"]:
        op, cause = inputs[0], f"holds a tensor for the persistable input {quoted_name(inputs[0])}"
    else:
        kept = set(variables)
        op = next(op for op in parameters if op not in kept)
        cause = f"holds one tensor for several parameters named {quoted_name(op)}"
    return Misfit(
        UNPORTABLE_WEIGHTS, f"{cause}; `load_inference_model` accepts that, but the predictor does not", op
    )


def _difference(stream: BinaryIO, expected: Sequence[Operation]) -> Misfit | None:
    size = stream.seek(0, os.SEEK_END)
    tensors = stored_tensors(stream)
    end = 0
    for count, op in enumerate(expected):
        place = f"{quoted_name(op)} (tensor {count + 1:,} of {len(expected):,})"
        try:
            tensor = next(tensors, None)
        except Truncated as error:
            return Misfit(DAMAGED_WEIGHTS, f"is truncated: it ends at byte {size:,}, {error} of {place}", op)
        except BadWeights as error:
            if not count:
                return Misfit(DAMAGED_WEIGHTS, f"is corrupt or holds no Paddle weights: its start {error}")
            message = f"is corrupt: at byte {error.start:,}, what should be {place} {error}"
            return Misfit(DAMAGED_WEIGHTS, message, op)
        if tensor is None:
            counts = f"it holds {counted(count, 'tensor')}, but the model needs {len(expected):,}"
            message = f"is truncated or another model's: {counts}; the first missing is {quoted_name(op)}"
            return Misfit(WEIGHTS_MISMATCH, message, op)
        if not fits(tensor, op):
            stored = DenseTensor(tensor.dtype, tensor.dims)
            message = f"holds {stored} for {place}, but the model needs {op.results[0].type}"
            rest = _count(tensors)
            if rest is not None and (total := count + 1 + rest) != len(expected):
                message += f"; the file has {counted(total, 'tensor')} in all"
            return Misfit(WEIGHTS_MISMATCH, message, op)
        end = tensor.end
    if end == size:
        return None
    rest = _count(tensors)
    extra = counted(size - end, "more byte") if rest is None else counted(rest, "more tensor")
    message = f"is too long: it has {extra} after the {counted(len(expected), 'tensor')} that the model needs"
    return Misfit(WEIGHTS_MISMATCH, f"{message}; Paddle says {_PARTIAL_LOAD}")


def _count(tensors: Iterator[StoredTensor]) -> int | None:
    try:
        return sum(1 for _ in tensors)
    except BadWeights:
        return None


def fits(tensor: StoredTensor, op: Operation) -> bool:
    wanted = op.results[0].type if op.results else None
    if not isinstance(wanted, DenseTensor):
        return True  # a distributed tensor may be stored whole or as a shard
    return wanted.dtype is tensor.dtype and dims_compatible(wanted.dims, tensor.dims)


def quoted_name(op: Operation) -> str:
    return f"`{shortened(parameter_name(op))}`"
