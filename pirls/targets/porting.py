"""Takes a program to a target: rewrites the ops that it turns down, until none is left or none can be."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from pirls.analysis.needs import live_ops
from pirls.dialects.roles import role_of
from pirls.ir.cloning import Clone
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME, Part, Problem, Refusal
from pirls.ir.program import Program
from pirls.lint.rules.targets import UNSUPPORTED_OP
from pirls.targets import onednn
from pirls.targets.in_place import take_out_of_place
from pirls.targets.known import Target
from pirls.targets.legacy.fusing import prepare_fusions
from pirls.targets.legacy.lowering import Lowering
from pirls.targets.legacy.ops.recurrent import detach_dropout_states
from pirls.targets.legacy.ops.structure import store_bools_as_floats, store_each_name_once
from pirls.targets.legacy.protobuf import encode
from pirls.targets.legacy.tidying import tidy
from pirls.targets.paddle2onnx import support, workarounds
from pirls.targets.refusal import Unfaithful
from pirls.targets.rewriting import Rewrite, rewrite
from pirls.targets.screening import refuse_undeployable
from pirls.transform.editor import Editor
from pirls.transform.migration import migrate
from pirls.transform.prune import keep_only

_MOST_ROUNDS = 6  # two rewrites may undo each other
_JSON_READERS = {"paddle2onnx": support.refusals, "onednn": onednn.refusals}


class _Attempt(NamedTuple):
    refused: Mapping[Operation, Unfaithful]
    pdmodel: Callable[[], bytes] | None = None


class Ported(NamedTuple):
    program: Program  # with the weights
    pdmodel: Callable[[], bytes] | None  # None: the target reads the program's JSON
    warnings: list[Problem]


def port(original: Program, target: Target) -> Ported:
    """Of a program without errors, which stays as it is. Raises `Refusal`, with every op in the way."""
    refuse_undeployable(original, target)
    clone = Clone(original)
    editor = Editor(clone.program)
    origins = {op: origin for op, origin in clone.origins.items() if isinstance(origin, Operation)}
    if not target.release:
        detach_dropout_states(editor)
    _drop_dead_ops(editor)
    editor.correct_declarations()
    if not target.release:
        _prepare_legacy(editor, target)
    else:  # the rewrites are for plain ops
        take_out_of_place(editor, (op for op, _ in json_refusals(clone.program, target)))
    # Paddle may declare a loop's variable with the dims that it has at the start.
    editor.rewiring.stale.update(op for op in editor.program.walk() if op.regions)
    first_refusals: dict[Operation, Unfaithful] = {}
    for remaining in reversed(range(_MOST_ROUNDS)):
        editor.carry_types()
        attempt, is_changed = _attempt(clone.program, target), False
        for op, refusal in attempt.refused.items():
            origin = origins.setdefault(op, original.module)
            first_refusals.setdefault(origin, refusal)
            block = op.block
            if not (remaining and block and editor.rewiring.holds(op)):
                continue
            previous = block.order.before[op]
            if rewrite(editor, op, _workaround(op, refusal, target)):
                is_changed = True
                while (previous := block.order.after[previous]) and previous not in origins:
                    origins[previous] = origin
        if not is_changed:
            break
        _drop_dead_ops(editor)
    if blocked := dict.fromkeys(origins[op] for op in attempt.refused):
        raise Refusal([_problem(op, first_refusals[op], target) for op in blocked])
    program, warnings = _for_release(clone.program, target)
    placed = [
        warning._replace(op=origins.get(warning.op, original.module), part=NAME) for warning in warnings
    ]
    return Ported(program, attempt.pdmodel, placed)


def _workaround(op: Operation, refusal: Unfaithful, target: Target) -> Rewrite | None:
    if target.name == "onednn":
        return onednn.workaround(op, refusal)
    return workarounds.WORKAROUNDS.get(op.name) if target.name == "paddle2onnx" else None


def _drop_dead_ops(editor: Editor) -> None:
    """Parameters stay, so that the converted model can share the original's weights file."""
    parameters = (op for op in editor.program.block.ops if role_of(op) == "parameter")
    keep_only(editor, {*live_ops(editor.program, editor.table), *parameters})


def _prepare_legacy(editor: Editor, target: Target) -> None:
    take_out_of_place(editor, editor.program.walk())
    store_each_name_once(editor)
    if target.name == "lite":
        store_bools_as_floats(editor)


def _attempt(program: Program, target: Target) -> _Attempt:
    if target.release:
        return _Attempt(dict(json_refusals(program, target)))
    lowering = Lowering(program, target.name)

    def pdmodel() -> bytes:
        tidy(lowering.blocks)
        prepare_fusions(lowering.blocks, target.name)
        return encode(lowering.blocks)

    return _Attempt(lowering.refused, pdmodel)


def json_refusals(program: Program, target: Target) -> Iterator[tuple[Operation, Unfaithful]]:
    """The ops on which a target that reads JSON fails, dead ones too."""
    assert target.release
    return _JSON_READERS[target.name](program, target.release)


def _for_release(program: Program, target: Target) -> tuple[Program, list[Problem]]:
    """Paddle2ONNX also runs on 3.0, and a newer Paddle upgrades that release's files as it loads them."""
    release = target.release
    if not release or program.version == release.version:
        return program, []
    if target.name == "paddle2onnx" and program.version < release.version:
        return program, []
    migrated = migrate(program, release)
    return migrated.program, migrated.warnings


def _problem(op: Operation, refusal: Unfaithful, target: Target) -> Problem:
    part = Part("attribute", refusal.attribute) if refusal.attribute in op.attributes else NAME
    is_dynamic = any(word in str(refusal) for word in ("computed", "dynamic"))
    cure = "; setting the input shapes and simplifying may settle that" if is_dynamic else ""
    return UNSUPPORTED_OP.at(op, f"for {target.title}: `{op.name}` {refusal}{cure}", part)
