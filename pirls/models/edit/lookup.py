"""Finds what a user names in a model. It must all be looked up before the first edit."""

import re
from functools import cached_property
from typing import NamedTuple

from pirls.base.findings import Error
from pirls.base.suggestions import suggest
from pirls.base.wording import shortened
from pirls.dialects.effects import PICKING_OPS
from pirls.dialects.roles import FETCH, Role, given_name, named_value, role_of
from pirls.documents.document import labels_of
from pirls.ir.operations import Argument, Operation, Unresolved, Value, best_type
from pirls.ir.types import DenseTensor, Vector
from pirls.models.model import Model

ROLES: tuple[Role, ...] = ("input", "output", "parameter")
_MOST_LISTED = 20
# At inference, these results have no memory or hold whatever was in it.
_FOR_TRAINING = {"mask", "reserve", "reserve_space", "saved_mean", "saved_variance", "seed_offset"}


class Found(NamedTuple):
    value: Value
    fetch: Operation | None  # the output by which it was named
    description: str


class Lookup:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._is_json = model.document().source.form == "json"

    def named(self, name: str, roles: tuple[Role, ...] = ROLES) -> list[Operation]:
        """The inputs, outputs or parameters of this name, of which there is at least one."""
        ops = [op for op in self._model.program.block.ops if role_of(op) in roles]
        if found := [op for op in ops if given_name(op) == name]:
            return found
        kinds = " or ".join(filter(None, (", ".join(roles[:-1]), roles[-1])))
        advice = suggest(name, map(given_name, ops)).advice(quote='"')
        if "," in name:
            advice = "; to name several, repeat the option"
        raise Error(
            f'{self._model.path} has no {kinds} named "{shortened(name)}"{advice}',
            choices=[self._listing(role) for role in roles],
        )

    def tensor(self, wanted: str) -> Found:
        """A value at which the model can be cut, by a name, by `%N` as in its text, or by an id in JSON."""
        is_name = any(wanted in self._model.editor.named(role) for role in ROLES)
        if is_name or not re.fullmatch(r"%[^,]*|-?[0-9]{1,18}", wanted):
            ops = self.named(wanted)
            values = [*dict.fromkeys(filter(None, map(named_value, ops)))]
            fetch = next((op for op in ops if role_of(op) == "output"), None)
        else:
            values, fetch = self._numbered(wanted), None
        values = [value for value in values if value.block is self._model.program.block] or values[:1]
        if len(values) != 1:
            listed = [f"  {self._description(value)}" for value in values]
            raise Error(f"{shortened(wanted)} does not name one value in {self._model.path}", choices=listed)
        value = values[0]
        if value.op.name == FETCH and (read := named_value(value.op)):
            value, fetch = read, value.op
        if obstacle := self._obstacle(value):
            raise Error(f"cannot cut at {shortened(wanted)}: {obstacle}")
        return Found(value, fetch, self._description(value))

    def _numbered(self, wanted: str) -> list[Value]:
        if wanted.startswith("%"):
            values = [value for value, label in self.labels.items() if label == wanted]
        elif self._is_json:
            values = self._model.program.scope.definitions.get(int(wanted), [])
        else:
            raise Error(f"a bare number is an id in JSON, but {self._model.path} is text; write %{wanted}")
        if values:
            return values
        labels = [label for label in self.labels.values() if label[1:].isdecimal()]
        text = "the text that `pirls convert` prints" if self._is_json else "its text"
        advice = f"; {text} has {labels[0]} to {labels[-1]}" if labels else ""
        what = "value" if wanted.startswith("%") else "value with the id"
        raise Error(
            f"{self._model.path} has no {what} {shortened(wanted)}{advice}", choices=map(self._listing, ROLES)
        )

    @cached_property
    def labels(self) -> dict[Value, str]:
        return labels_of(self._model.document(), self._model.program)

    def _obstacle(self, value: Value) -> str | None:
        holder, type = value.block.op if value.block else None, best_type(value)
        if isinstance(value, Unresolved) or holder is None:
            return "it is not defined"
        if holder.block:
            why = "has a new value on each pass" if holder.name == "pd_op.while" else "may never be computed"
            while holder.block and holder.block.op.block:
                holder = holder.block.op
            results = ", ".join(self.labels[result] for result in holder.results)
            advice = f"; use one of that op's results ({shortened(results, 200)})" if results else ""
            return f"it is inside a region of `{holder.name}`, so it {why}{advice}"
        if isinstance(value, Argument):
            return "it is an argument of the program, and no op's result"
        if name := self._training_result(value):
            first = self.labels.get(value.op.results[0], value.op.results[0].label)
            return f"`{value.op.name}` computes its `{name}` only in training; its main result is {first}"
        if isinstance(type, Vector):
            splits = [user for user in value.uses if user.name in PICKING_OPS]
            parts = [part for op in splits for part in op.results]
            parts += filter(None, value.op.operands if value.op.name == "builtin.combine" else ())
            listed = ", ".join(self.labels.get(part, part.label) for part in parts)
            return "it is a list of tensors" + (
                f"; use one of them ({shortened(listed, 200)})" if parts else ""
            )
        return None if isinstance(type, DenseTensor) else f"it is no tensor, but {type}"

    def _training_result(self, value: Value) -> str | None:
        """The result's name, if its op is set to inference and so does not compute it."""
        op, signature = value.op, self._model.editor.table.signature(value.op.name)
        flags = {name for name, attribute in op.attributes.items() if attribute.value is True}
        infers = "use_global_stats" in flags or ("is_test" in flags and "trainable_statistics" not in flags)
        ports = zip(op.results, signature.results if signature and infers else (), strict=False)
        return next((port.name for each, port in ports if each is value and port.name in _FOR_TRAINING), None)

    def _description(self, value: Value) -> str:
        op = value.op
        which = f"result {op.results.index(value)} of " if value in op.results and len(op.results) > 1 else ""
        name = f' "{given_name(op)}"' if role_of(op) else ""
        layer = op.attributes.get("struct_name")
        place = f" in {layer.value}" if layer else ""
        return f"{self.labels.get(value, value.label)}, {which}{op.name}{name}{place}: {best_type(value)}"

    def _listing(self, role: Role) -> str:
        names = [*self._model.editor.named(role)]
        rest = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
        return f"  {role}s: {', '.join(names[:_MOST_LISTED]) or 'none'}{rest}"
