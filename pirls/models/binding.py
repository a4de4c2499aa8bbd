"""Gives the parameters of a program that was read the tensors of the weights file beside it."""

import os
from functools import cached_property
from pathlib import Path

from pirls.base.findings import Diagnostic, Error
from pirls.base.spans import START
from pirls.base.wording import GET_AGAIN
from pirls.documents.conversion import failure
from pirls.documents.document import Document
from pirls.documents.files import weights_path
from pirls.ir.operations import Operation
from pirls.ir.problems import Part
from pirls.ir.program import Program, Weight
from pirls.lint.rules.files import DAMAGED_WEIGHTS, UNPORTABLE_WEIGHTS, WEIGHTS_MISMATCH
from pirls.models.misfits import Misfit, quoted_name, weights_misfit
from pirls.weights.parameters import parameter_name, saved_parameters, saved_variables
from pirls.weights.stored import WeightsFile


def weights_file_of(model: str | None) -> WeightsFile | None:
    """The weights beside a model's file, as they are now."""
    path = weights_path(model) if model else None
    return WeightsFile(path) if path and os.path.lexists(path) else None


class Binding:
    """Fills `program.weights`. Tensors bind to the program as it was read, so `bind` must precede an edit."""

    def __init__(self, document: Document, program: Program, model: str, file: WeightsFile | None) -> None:
        self.program = program
        self._beside = file
        self.is_as_exported = document.source.form == "json"  # not a text, nor JSON with unsaved edits
        self.is_rearranged = False  # the parameters no longer take the file's tensors in its order
        self._document, self._model = document, model
        self._had_weights = self._is_bound = False
        self._faults: dict[Operation | None, Error] = {}  # None stands for every parameter
        self._in_file_order = saved_parameters

    @cached_property
    def file(self) -> WeightsFile | None:
        """The weights beside the model, or else those of the model that a text was printed from."""
        if self._beside or self.is_as_exported or not os.path.isfile(self._model):
            return self._beside
        from pirls.models.rebinding import weights_of_origin

        return weights_of_origin(self._document, Path(self._model).parent)

    def bind(self) -> None:
        """Binds once. A fault is kept for whoever needs the weights, since editing does not."""
        if self.file and not self._is_bound:
            self._is_bound = True
            try:
                self._read(self.file)
            except Error as error:
                self._faults[None] = error

    def _read(self, file: WeightsFile) -> None:
        if not self.is_as_exported:
            from pirls.models.rebinding import rebinding

            if found := rebinding(self._document, self.program, file):
                self.program.weights.update(found.weights)
                self._had_weights = self.is_rearranged = True
                for misfit in found.misfits:
                    self._faults[misfit.op if found.weights else None] = self._error(misfit, file)
                return
        whole = _misfit_with_cure(self.program, file.path)
        file.require_unchanged()
        if whole and whole.rule is not UNPORTABLE_WEIGHTS:
            raise self._error(whole, file)
        if whole:
            self._in_file_order = saved_variables
        if ops := self._in_file_order(self.program):
            own = dict(zip(ops, file.weights(), strict=False))
            by_name = {parameter_name(op): weight for op, weight in own.items()}
            namesakes = {op: by_name[parameter_name(op)] for op in saved_parameters(self.program)}
            self.program.weights.update(namesakes | own)
            self._had_weights = True

    def _error(self, misfit: Misfit, file: WeightsFile) -> Error:
        return failure(self._model, [_placed(misfit, self._document, file.name)])

    def stored_ops(self) -> list[Operation]:
        """The ops that need a tensor in the weights file, in that file's order."""
        self.bind()
        return self._in_file_order(self.program)

    def is_sound(self) -> bool:
        """Whether saving would write weights that both of Paddle's loaders take."""
        ops = self.stored_ops()
        return ops == saved_parameters(self.program) and all(op in self.program.weights for op in ops)

    def weight_of(self, op: Operation) -> Weight:
        self.bind()
        if op in self.program.weights:
            return self.program.weights[op]
        if fault := self._faults.get(op) or self._faults.get(None):
            raise Error(str(fault), fault.findings)
        if self.file:
            cause = f"it was not persistable, so {self.file.name} holds none for it"
        elif expected := weights_path(self._model):
            cause = f"{expected} was missing when the model was loaded"
        else:
            cause = "the program was not loaded from a model's file"
        raise Error(f"{quoted_name(op)} has no weights: {cause}")

    def weights_to_save(self) -> list[Weight] | None:
        """The weights in order, or None if there are none. Raises `Error` if some are bad or missing."""
        ops = self.stored_ops()
        if not (self._had_weights or self.program.weights or (ops and self.file)):
            return None
        return [*map(self.weight_of, ops)]


def weights_diagnostics(document: Document, path: str) -> list[Diagnostic]:
    """The first fault of the weights file at a path, or else each parameter that it has nothing for."""
    source = document.source
    if not source.programs or any(error.severity == "error" for error in source.errors()):
        return []  # some parameters may not have been read
    found = None
    if source.form == "text" and os.path.lexists(path):
        from pirls.models.rebinding import rebinding

        found = rebinding(document, source.programs[0], WeightsFile(path))
    misfits = found.misfits if found else filter(None, [_misfit_with_cure(source.programs[0], path)])
    return document.adjusted(_placed(misfit, document, path) for misfit in misfits)


def _misfit_with_cure(program: Program, path: str) -> Misfit | None:
    misfit = weights_misfit(program, path)
    if not misfit or misfit.rule is not WEIGHTS_MISMATCH:
        return misfit
    cure = "replace it with the .pdiparams that was exported with this model"
    return misfit._replace(message=f"{misfit.message}; {cure}")


def _placed(misfit: Misfit, document: Document, path: str) -> Diagnostic:
    rule, message, op = misfit
    if rule is DAMAGED_WEIGHTS and "; " not in message:
        message += f"; {GET_AGAIN}"
    span = document.source.locate(op, Part("result_type", 0)) if op else START
    return Diagnostic(span, rule.severity, rule.name, f"{os.path.basename(path)} {message}")
