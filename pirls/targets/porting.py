"""Takes a program to a target: rewrites the ops that it turns down, until none is left or none can be."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from pirls.ir.cloning import Clone
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME, Part, Problem, Refusal
from pirls.ir.program import Program
from pirls.targets.legacy.lowering import Lowering
from pirls.targets.legacy.protobuf import encode
from pirls.targets.legacy.tidying import tidy
from pirls.targets.refusal import Unfaithful
from pirls.targets.rewriting import rewrite
from pirls.transform.editor import Editor

_MOST_ROUNDS = 6  # two rewrites may undo each other


class Attempt(NamedTuple):
    refused: Mapping[Operation, Unfaithful]
    pdmodel: Callable[[], bytes] | None = None  # None: the target reads the program's JSON


class Target(NamedTuple):
    name: str
    title: str
    attempt: Callable[[Program], Attempt]
    prepare: Callable[[Editor], None] = lambda editor: None


class Ported(NamedTuple):
    program: Program  # with the weights
    pdmodel: bytes | None
    rewritten: list[Operation]  # of the original


def legacy_attempt(program: Program, target: str) -> Attempt:
    lowering = Lowering(program, target)

    def pdmodel() -> bytes:
        tidy(lowering.blocks)
        return encode(lowering.blocks)

    return Attempt(lowering.refused, pdmodel)


TARGETS = {
    name: Target(name, title, lambda program, name=name: legacy_attempt(program, name))  # type: ignore[misc]
    for name, title in (("paddle2", "Paddle 2.6"), ("lite", "Paddle Lite"), ("openvino", "OpenVINO"))
}


def port(original: Program, target: Target) -> Ported:
    """Leaves the original as it is. Raises `Refusal`, with every op that has no faithful form."""
    clone = Clone(original)
    editor = Editor(clone.program)
    origins = {op: origin for op, origin in clone.origins.items() if isinstance(origin, Operation)}
    first_refusals: dict[Operation, Unfaithful] = {}
    target.prepare(editor)
    for remaining in reversed(range(_MOST_ROUNDS)):
        editor.carry_types()
        attempt, is_changed = target.attempt(clone.program), False
        for op, refusal in attempt.refused.items():
            origin = origins.setdefault(op, original.module)
            first_refusals.setdefault(origin, refusal)
            block = op.block
            assert block
            previous = block.order.before[op]
            if remaining and rewrite(editor, op):
                is_changed = True
                while (previous := block.order.after[previous]) and previous not in origins:
                    origins[previous] = origin
        if not is_changed:
            break
    if blocked := dict.fromkeys(origins[op] for op in attempt.refused):
        raise Refusal([_problem(op, first_refusals[op], target) for op in blocked])
    return Ported(clone.program, attempt.pdmodel() if attempt.pdmodel else None, [*first_refusals])


def _problem(op: Operation, refusal: Unfaithful, target: Target) -> Problem:
    part = Part("attribute", refusal.attribute) if refusal.attribute in op.attributes else NAME
    return Problem("unsupported-op", "error", f"for {target.title}: `{op.name}` {refusal}", op, part)
