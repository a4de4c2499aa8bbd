"""A weights file holds no names: its tensors bind to the parameters in the sorted order of theirs."""

import os
from itertools import zip_longest

from pirls.ir.findings import Error, counted, shortened
from pirls.ir.operations import Operation
from pirls.ir.program import Program
from pirls.project.document import Document
from pirls.project.files import read_text


def parameter_name(op: Operation) -> str:
    name = op.attributes.get("name" if op.name == "pd_op.data" else "parameter_name")
    return str(name.value) if name else ""


def saved_parameters(program: Program) -> list[Operation]:
    """The parameters that have a tensor in the weights file, in that file's order."""
    parameters = (op for op in program.walk() if op.name == "builtin.parameter")
    return sorted(filter(_is_persistable, parameters), key=parameter_name)


def saved_variables(program: Program) -> list[Operation]:
    """What Paddle's Python saves: persistable inputs too, and each name once. Mostly the same as above."""
    inputs = (op for op in program.walk() if op.name == "pd_op.data" and "persistable" in op.attributes)
    by_name = {
        parameter_name(op): op for op in [*filter(_is_persistable, inputs), *saved_parameters(program)]
    }
    return sorted(by_name.values(), key=parameter_name)


def _is_persistable(op: Operation) -> bool:
    flag = op.attributes.get("persistable")
    return flag is None or flag.plain() not in (False, (False,))


def parameter_change(program: Program, replaced_path: str) -> str | None:
    """What becomes of the weights if the program replaces the model at a path. None if nothing does."""
    if not os.path.isfile(replaced_path):
        return None
    try:
        replaced = Document(read_text(replaced_path), form="json").source.programs
    except Error:
        return None
    old = list(map(parameter_name, saved_parameters(replaced[0]))) if replaced else []
    new = list(map(parameter_name, saved_parameters(program)))
    if not replaced or old == new:
        return None
    before, after = next(pair for pair in zip_longest(old, new) if pair[0] != pair[1])
    if before is None or after is None or len(old) != len(new):
        name = shortened(min(set(old) ^ set(new), default=before or after))
        return (
            f"the model had {counted(len(old), 'parameter')} and now has {len(new):,} (see `{name}`), "
            "so its weights file no longer fits"
        )
    return (
        f"the parameters' names changed, and weights bind in their sorted order: "
        f"`{shortened(after)}` now gets the weights of `{shortened(before)}`"
    )
