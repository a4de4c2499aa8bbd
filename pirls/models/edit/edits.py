"""Applies the options of `pirls edit` to a model in memory, in the order that lets them combine."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pirls.analysis.sharing import Sharing
from pirls.base.findings import Error
from pirls.base.wording import counted, shortened
from pirls.dialects.roles import given_name, role_of
from pirls.documents.conversion import failure
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import Problem, Refusal, labelled
from pirls.models.edit.lookup import Found, Lookup
from pirls.models.model import Model
from pirls.transform.edits.cut import add_inputs, cut, entangling_writer
from pirls.transform.edits.outputs import Output, set_outputs
from pirls.transform.edits.rename import rename
from pirls.transform.edits.twin_outputs import separate_twin_outputs
from pirls.transform.prune import prune


class Edits(NamedTuple):
    """The options of `pirls edit`, with a pair for each `NAME=VALUE`."""

    shape: Sequence[tuple[str, Sequence[int]]] = ()
    outputs: Sequence[tuple[str | None, str]] = ()
    add_outputs: Sequence[tuple[str | None, str]] = ()
    inputs: Sequence[tuple[str, str]] = ()
    rename: Sequence[tuple[str, str]] = ()
    prune: bool = False
    simplify: bool = False


class Applied(NamedTuple):
    values: dict[str, str]  # what each VALUE named
    notes: list[str]
    warnings: list[str]


def apply_edits(model: Model, edits: Edits) -> Applied:
    """Edits the model in memory. After an `Error` it is half edited, and of no more use."""
    old_errors = {(problem.rule, problem.op) for problem in _errors(model)}
    lookup = Lookup(model)
    labels = lookup.labels if edits.shape and model.document().source.form == "json" else {}
    try:
        applied = _Application(model, edits, lookup, labels).run()
        errors = _errors(model)
        if new_errors := [each for each in errors if (each.rule, each.op) not in old_errors]:
            raise Refusal(new_errors)
    except Refusal as refusal:
        problems = (labelled(problem, labels) for problem in refusal.problems)
        raise failure(model.path, map(model.document().place, problems)) from None
    if errors:
        kept = counted(len(errors), "error")
        applied.warnings.append(f"the result keeps {kept} of {model.path}; see `pirls check`")
    return applied


def _errors(model: Model) -> list[Problem]:
    return [problem for problem in model.document().problems(model.program) if problem.severity == "error"]


class _Application:
    """Looks everything up when it is made, so that each name means what it did in the input."""

    def __init__(self, model: Model, edits: Edits, lookup: Lookup, labels: dict[Value, str]) -> None:
        self._labels = labels
        self._model, self._editor, self._edits = model, model.editor, edits
        self._warnings: list[str] = []
        _require_distinct("the shape of {} is given twice", (name for name, _ in edits.shape))
        _require_distinct("{} is renamed twice", (old for old, _ in edits.rename))
        new_names = (name for name, _ in (*edits.outputs, *edits.add_outputs, *edits.inputs))
        _require_distinct("the name {} is given twice", filter(None, new_names))
        needs_outputs = edits.inputs or edits.prune or edits.simplify
        if needs_outputs and not (self._editor.named("output") or edits.outputs or edits.add_outputs):
            raise Error(f"{model.path} has no outputs, so nothing tells which ops it needs; add an output")
        wanted = (value for _, value in (*edits.inputs, *edits.outputs, *edits.add_outputs))
        self._found: dict[str, Found] = {value: lookup.tensor(value) for value in wanted}
        self._renamed = {old: lookup.named(old) for old, _ in edits.rename}
        self._cuts = self._cut_values()
        self._shapes = {
            self._input(name, lookup): dims for name, dims in edits.shape if name not in self._cuts
        }

    def _cut_values(self) -> dict[str, Value]:
        cuts: dict[str, Value] = {}
        sharing = Sharing(self._model.program, self._editor.table) if self._edits.inputs else None
        for name, wanted in self._edits.inputs:
            value = self._found[wanted].value
            if value in cuts.values():
                raise Error(f"{shortened(wanted)} is made an input twice")
            if sharing and (writer := entangling_writer(value, sharing)):
                raise Error(
                    f"cannot cut at {shortened(wanted)}: it shares memory with an earlier value, "
                    f"which `{writer.name}` then overwrites"
                )
            cuts[name] = value
        return cuts

    def _input(self, name: str, lookup: Lookup) -> Operation:
        """An input, by its old name or else by its new one."""
        inputs = self._editor.named("input")
        olds = (old for old, new in self._edits.rename if new == name and old in inputs)
        return inputs.get(name) or lookup.named(next(olds, name), ("input",))[0]

    def run(self) -> Applied:
        editor, edits = self._editor, self._edits
        had_parameters = bool(editor.named("parameter"))
        if edits.simplify or edits.inputs:
            editor.correct_declarations()
        new_outputs = self._set_outputs()
        new_inputs = self._set_inputs()
        if edits.outputs or edits.inputs:
            self._cut()
        self._rename(new_inputs, new_outputs)
        shapes = self._shapes | {new_inputs[name]: dims for name, dims in edits.shape if name in new_inputs}
        notes = self._set_shapes({op: dims for op, dims in shapes.items() if self._model.holds(op)})
        if edits.simplify:
            from pirls.transform.simplifications.simplify import simplify

            simplify(editor)
        elif edits.prune:
            prune(editor)
        if (edits.outputs or edits.add_outputs) and not edits.simplify:
            separate_twin_outputs(editor)
        if had_parameters and not editor.named("parameter"):
            self._warnings.append("no parameter is left, and Paddle 3.0's predictor needs at least one")
        values = {wanted: found.description for wanted, found in self._found.items()}
        return Applied(values, notes, self._warnings)

    def _set_outputs(self) -> list[Operation]:
        """Returns the outputs to which the user gave a name."""
        asked = [*self._edits.outputs, *self._edits.add_outputs]
        if asked:
            outputs = [
                Output(name, self._found[value].value, self._found[value].fetch) for name, value in asked
            ]
            set_outputs(self._editor, outputs, replace=bool(self._edits.outputs))
        return [self._editor.named("output")[name] for name, _ in asked if name]

    def _set_inputs(self) -> dict[str, Operation]:
        if not self._cuts:
            return {}
        if self._shapes:  # the new inputs take their shapes from the old ones, which may then go
            self._cut(keep=[*self._shapes, *(value.op for value in self._cuts.values())])
            self._set_shapes(self._shapes)
        return dict(zip(self._cuts, add_inputs(self._editor, [*self._cuts.values()]), strict=True))

    def _set_shapes(self, shapes: dict[Operation, Sequence[int]]) -> list[str]:
        if not shapes:
            return []
        from pirls.transform.edits.input_shapes import set_input_shapes

        named = {given_name(op): dims for op, dims in shapes.items()}
        return set_input_shapes(self._editor, named, self._labels, inlines=self._edits.simplify)

    def _cut(self, keep: Iterable[Operation] = ()) -> None:
        had_inputs = bool(self._editor.named("input"))
        for name, number in Counter(op.name for op in cut(self._editor, keep)).items():
            self._warnings.append(f"dropped {counted(number, f'`{name}` op')}, since no output needs any")
        if had_inputs and not self._editor.named("input"):
            # A Windows batch file turns `%71` into `1`, which is usually the id of a parameter.
            for id in filter(str.isdecimal, self._found):
                raise Error(
                    f"the id {id} is {self._found[id].description}, so no input would be left; "
                    "if that is meant, name the value with its `%`, which a batch file needs twice"
                )
            self._warnings.append("no input is left, so the outputs are constants")

    def _rename(self, new_inputs: dict[str, Operation], new_outputs: list[Operation]) -> None:
        names = {op: name for name, op in new_inputs.items() if self._model.holds(op)}
        for name in (name for name, op in new_inputs.items() if op not in names):
            self._warnings.append(f'no output depends on the input "{shortened(name)}", so it was left out')
        names |= {op: given_name(op) for op in new_outputs}
        for old, new in self._edits.rename:
            ops = [op for op in self._renamed[old] if self._model.holds(op)]
            remade = self._editor.named("output").get(old)
            if remade and remade not in new_outputs and "output" in map(role_of, self._renamed[old]):
                ops.append(remade)
            if not ops:
                self._warnings.append(f'"{shortened(old)}" is no longer in the model, so it was not renamed')
            names |= dict.fromkeys(ops, new)
        rename(self._editor, names)


def _require_distinct(message: str, names: Iterable[str]) -> None:
    for name, number in Counter(names).items():
        if number > 1:
            raise Error(message.format(f'"{shortened(name)}"'))
