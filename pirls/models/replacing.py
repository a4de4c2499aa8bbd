"""What writing a program to a model's path would do to the weights there."""

import os

from pirls.base.findings import Error
from pirls.base.wording import counted, shortened
from pirls.documents.document import Document
from pirls.documents.files import read_text
from pirls.ir.operations import Operation
from pirls.ir.program import Program
from pirls.lint.rules.files import WEIGHTS_MISMATCH
from pirls.models.misfits import weights_misfit
from pirls.models.parameters import parameter_name, saved_parameters


def parameter_change(program: Program, path: str) -> str | None:
    """None if the program would get the weights that it needs, as far as the files there can tell."""
    weights = os.path.splitext(path)[0] + ".pdiparams"
    misfit = weights_misfit(program, weights)
    if misfit and misfit.rule is WEIGHTS_MISMATCH:
        return f"{os.path.basename(weights)} {misfit.message}"
    old, new = _parameters_at(path), saved_parameters(program)
    if old is None:
        return None
    if len(old) == len(new):
        # Weights that are missing or damaged leave only the old model to say what they hold.
        return _renaming(old, new) or (_retyping(old, new) if misfit else None)
    if new and not misfit:
        return None
    names = {*map(parameter_name, old)} ^ {*map(parameter_name, new)}
    example = f" (see `{shortened(min(names))}`)" if names else ""
    return (
        f"the model had {counted(len(old), 'parameter')} and now has {len(new):,}{example}, "
        "so its weights file no longer fits"
    )


def _parameters_at(path: str) -> list[Operation] | None:
    if not os.path.isfile(path):
        return None
    try:
        programs = Document(read_text(path), form="json").source.programs
    except Error:
        return None
    return saved_parameters(programs[0]) if programs else None


def _renaming(old: list[Operation], new: list[Operation]) -> str | None:
    for before, after in zip(map(parameter_name, old), map(parameter_name, new), strict=True):
        if before != after:
            return (
                "the parameters' names changed, and weights bind in their sorted order: "
                f"`{shortened(after)}` now gets the weights of `{shortened(before)}`"
            )
    return None


def _retyping(old: list[Operation], new: list[Operation]) -> str | None:
    for before, after in zip(old, new, strict=True):
        was, now = (", ".join(str(result.type) for result in op.results) for op in (before, after))
        if was != now:
            name = shortened(parameter_name(after))
            return f"`{name}` was {was} and is now {now}, so the model's weights file no longer fits"
    return None
