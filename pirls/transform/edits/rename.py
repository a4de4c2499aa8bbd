"""Renames inputs, outputs and parameters. Weights follow their parameter."""

from collections.abc import Mapping

from pirls.base.findings import Error
from pirls.base.wording import shortened
from pirls.dialects.placement import original_name
from pirls.dialects.roles import NAMED_OPS, PARAMETER, given_name, role_of
from pirls.ir.operations import Operation
from pirls.transform.editor import Editor


def rename(editor: Editor, names: Mapping[Operation, str]) -> None:
    """Renames all at once, so two may swap. None may share a name, since the predictor has one scope."""
    ops = [*editor.program.walk()]
    owners: dict[str, Operation] = {}
    for op in sorted(filter(role_of, ops), key=names.__contains__):
        name = names.get(op, given_name(op))
        if op in names and not name:
            raise Error(f"the name of the {role_of(op)} cannot be empty")
        owner = owners.setdefault(name, op)
        were_namesakes = given_name(owner) == given_name(op) and names.get(owner) == names.get(op)
        if not were_namesakes:
            raise Error(f'the name "{shortened(name)}" is taken by one of the {role_of(owner)}s')
    parameters = {given_name(op): name for op, name in names.items() if op.name == PARAMETER}
    for op in ops:
        if op in names:
            _set(editor, op, NAMED_OPS[original_name(op)][1], names[op])
        elif (stored := op.attributes.get("parameter_name")) and stored.value in parameters:
            _set(editor, op, "parameter_name", parameters[stored.value])


def _set(editor: Editor, op: Operation, key: str, name: str) -> None:
    editor.set_attribute(op, key, name, may_share_name=True)
