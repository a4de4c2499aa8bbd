"""A model that is to be run, with weights of its own or made-up ones."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from pirls.analysis.values import Values
from pirls.base.findings import Error
from pirls.base.wording import counted
from pirls.dialects.op_table import table_of
from pirls.dialects.placement import is_kernel
from pirls.dialects.releases import Release
from pirls.dialects.roles import given_name, role_of
from pirls.documents.conversion import failure, refuse_unread_ops, sole_program
from pirls.documents.document import Document
from pirls.documents.files import ONNX_SUFFIX, model_file, weights_path
from pirls.documents.fixing import expanded
from pirls.documents.places import Places
from pirls.ir.operations import Operation, best_type
from pirls.ir.program import Program, Weight
from pirls.ir.types import DenseTensor
from pirls.models.model import Model
from pirls.models.opening import open_file, untargeted
from pirls.runner.made_up import Range, SeededWeight, plain_range, range_of
from pirls.runner.other_formats import Types, inputs_and_parameters, onnx_inputs
from pirls.targets.known import LEGACY_SUFFIX
from pirls.weights.parameters import parameter_name, saved_parameters

Say = Callable[[str], None]  # tells the user what was assumed


class Subject:
    """A model to run, in any format. `model` is None unless it is PIR.

    Text that fits several releases counts as that of `release`.
    A subject that is only `for_passes` may have short ops, and is never fed.
    """

    def __init__(self, path: str, release: Release | None = None, *, for_passes: bool = False) -> None:
        self.path = model_file(path)
        self.model: Model | None = None
        self.weights: dict[str, Weight] = {}  # but those of another format, which stay in their file
        if self.path.lower().endswith(LEGACY_SUFFIX):
            self.inputs, self.parameters = inputs_and_parameters(self.path)
            self.has_weights = os.path.exists(weights_path(self.path) or "")
        elif self.path.lower().endswith(ONNX_SUFFIX):
            self.inputs, self.parameters, self.has_weights = onnx_inputs(self.path), {}, True
        else:
            self._read(release, for_passes)

    def _read(self, release: Release | None, for_passes: bool) -> None:
        document, self.path, text, weights = open_file(
            self.path, lambda path: untargeted(path)._replace(paddle=release)
        )
        if for_passes and document.has_short_ops:
            document, text = _without_short_ops(document, text, self.path)
        program = sole_program(document, self.path)
        refuse_unread_ops(document, program, document.source.errors(), self.path)
        if for_passes and any(map(is_kernel, program.walk())):
            raise Error(
                f"Paddle cannot load {self.path}: its ops are lowered to kernels, which have no saved form; "
                "take a dump from before the lowering"
            )
        self.model = Model(document, program, self.path, text, weights)
        if undefined := [each for each in document.problems(program) if each.rule == "undefined-value"]:
            raise failure(self.path, map(document.place, undefined))
        self.has_weights = self.model.binding.weights_to_save() is not None
        self.weights = {parameter_name(op): weight for op, weight in program.weights.items()}
        fed = [] if for_passes else [op for op in program.block.ops if role_of(op) == "input"]
        self.inputs = self._types(fed)
        self.parameters = self._types(saved_parameters(program))

    def _types(self, ops: Sequence[Operation]) -> Types:
        types: Types = {}
        for op in ops:
            if not isinstance(type := best_type(op.results[0]) if op.results else None, DenseTensor):
                raise Error(
                    f'cannot run {self.path}: its {role_of(op)} "{given_name(op)}" is no dense tensor'
                )
            types[given_name(op)] = type
        return types

    def use_weights(self, weights: Mapping[str, Weight]) -> None:
        self.weights.update(weights)
        for op in saved_parameters(self.program) if self.model else ():
            if (name := parameter_name(op)) in weights:
                self.program.weights[op] = weights[name]

    @property
    def program(self) -> Program:
        assert self.model
        return self.model.program

    @cached_property
    def places(self) -> Places:
        assert self.model
        return Places(self.model.document(), self.program, self.path)


def _without_short_ops(document: Document, text: str, path: str) -> tuple[Document, str]:
    """Errors are placed in the text as it was written."""
    whole = expanded(document, text)
    if any(error.severity == "error" for error in whole.document.source.errors()):
        fine = {statement.line for statement in document.expansions().edits}
        errors = [error for error in document.reading_errors() if error.span.line not in fine]
        raise failure(path, errors or whole.document.reading_errors())
    return whole.document, whole.text


def supply_weights(subjects: Sequence[Subject], seed: int, say: Say) -> None:
    """A model without weights takes the other's, by name. The rest are made up, the same for both."""
    ranges: dict[str, Range] = {}
    for program in (
        subject.program for subject in reversed(subjects) if subject.model and not subject.has_weights
    ):
        table = table_of(program)
        for op in saved_parameters(program):
            ranges[parameter_name(op)] = range_of(op.results[0], Values(), table, is_parameter=True)
    lender = next((subject for subject in subjects if subject.has_weights), None)
    for subject in (each for each in subjects if each.parameters and not each.has_weights):
        lent = {
            n: w for n, w in (lender.weights if lender else {}).items() if subject.parameters.get(n) is w.type
        }
        if lender and not lent:
            raise Error(f"{lender.path} has weights, but {subject.path} has none and cannot share them")
        weights = {
            name: lent.get(name)
            or SeededWeight(name, type, ranges.get(name) or plain_range(type, is_parameter=True), seed)
            for name, type in subject.parameters.items()
        }
        subject.use_weights(weights)
        sources = [f"those of {lender.path}"] if lender else []
        if missing := len(subject.weights) - len(lent):
            sources.append(f"made-up ones for {counted(missing, 'parameter')} (seed {seed})")
        say(f"{subject.path} has no weights; using {', and '.join(sources)}")
