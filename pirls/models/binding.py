"""Gives the parameters of a program that was read the tensors of the weights file beside it."""

import os

from pirls.base.findings import Error
from pirls.base.wording import shortened
from pirls.documents.files import weights_path
from pirls.ir.operations import Operation
from pirls.ir.program import Program
from pirls.ir.weight import Weight
from pirls.lint.rules.files import UNPORTABLE_WEIGHTS
from pirls.models.misfits import weights_misfit
from pirls.models.parameters import parameter_name, saved_parameters, saved_variables
from pirls.weights.stored import WeightsFile


class Binding:
    """Fills `program.weights`. Tensors bind by the names as read, so `bind` must precede the first edit."""

    def __init__(self, program: Program, model: str | None) -> None:
        self.program = program
        self.had_weights = False
        self._weights_path = weights_path(model) if model else None
        is_there = self._weights_path and os.path.lexists(self._weights_path)
        self._file = WeightsFile(self._weights_path) if self._weights_path and is_there else None
        self._is_bound = False
        self._error: str | None = None
        self._in_file_order = saved_parameters

    def bind(self) -> None:
        """An error is kept for whoever needs the weights, since editing the program does not."""
        if self._file and not self._is_bound:
            self._is_bound = True
            try:
                self._read(self._file)
            except Error as error:
                self._error = str(error)

    def _read(self, file: WeightsFile) -> None:
        misfit = weights_misfit(self.program, file.path)
        file.require_unchanged()
        if misfit and misfit.rule is not UNPORTABLE_WEIGHTS:
            raise Error(f"{file.name} {misfit.message}")
        if misfit:
            self._in_file_order = saved_variables
        if ops := self._in_file_order(self.program):
            own = dict(zip(ops, file.weights(), strict=False))
            by_name = {parameter_name(op): weight for op, weight in own.items()}
            namesakes = {op: by_name[parameter_name(op)] for op in saved_parameters(self.program)}
            self.program.weights.update(namesakes | own)
            self.had_weights = True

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
        if self._error:
            cause = self._error
        elif self._file:
            cause = f"it was not persistable, so {self._file.name} holds none for it"
        elif self._weights_path:
            cause = f"{self._weights_path} was missing when the model was loaded"
        else:
            cause = "the program was not loaded from a model's file"
        raise Error(f"`{shortened(parameter_name(op))}` has no weights: {cause}")

    def weights_to_save(self) -> list[Weight] | None:
        """None for a model without weights. Raises `Error` if some are bad or missing."""
        ops = self.stored_ops()
        if not (self.had_weights or self.program.weights or (ops and self._file)):
            return None
        return [*map(self.weight_of, ops)]
