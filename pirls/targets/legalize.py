"""Takes a program to a target: rewrites what it does not declare, parts neighbours, and refuses the rest."""

from collections.abc import Iterator
from typing import NamedTuple

from pirls.analysis.liveness import live_ops
from pirls.analysis.values import Values
from pirls.dialects.effects import is_in_place
from pirls.dialects.op_table import OpTable, table_of
from pirls.dialects.placement import original_name
from pirls.dialects.roles import FETCH, role_of, trains
from pirls.formats.form import Form
from pirls.formats.written import Unfaithful, Written
from pirls.ir.cloning import Clone
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import NAME, Part, Problem, Refusal
from pirls.ir.program import Program
from pirls.lint.rules.saved_models import constants_without_data
from pirls.lint.rules.targets import UNSUPPORTED_OP
from pirls.targets.domains import Condition
from pirls.targets.in_place import take_out_of_place, why_in_place
from pirls.targets.known import Target
from pirls.targets.neighbours import unshown_meetings
from pirls.targets.rewrites.arranging import parts_of
from pirls.targets.rewriting import Rewriter, rewrite, rewrites
from pirls.targets.target import CUT, Fault, Support, support_of
from pirls.transform.editor import Editor
from pirls.transform.prune import keep_only

_MOST_REPEATS = 2  # a rewrite may first mend an op's layout, and then the op
_BEFOREHAND = "compute it outside the model, and make its result an input with `pirls edit --inputs`"
_EXPORT = "convert the model as `paddle.jit.save` exports it"
_OF_PASSES = ("onednn_op.", "cinn_op.", "dist_op.", "custom_engine.")


class _History(NamedTuple):
    """How an op came to be. It is the record by which a rewrite's result is known."""

    origin: Operation  # in the original program
    tried: tuple[object, ...] = ()  # the rewrites that led here, since two may undo each other
    cured: frozenset[Condition] = frozenset()


def port(original: Program, target: Target, support: Support | None = None) -> Written:
    """The program must have no errors, and stays as it is. Raises `Refusal`, with every op in the way."""
    if found := _why_undeployable(original):
        raise Refusal([UNSUPPORTED_OP.at(found[0], f"for {target.title}: {found[1]}; {_EXPORT}")])
    support = support or support_of(target)
    legalizer = _Legalizer(original, support)
    refused = legalizer.run()
    if not refused:
        written = support.write(legalizer.editor.program)
        refused = {legalizer.origin_of(op): refusal for op, refusal in written.refused.items()}
    if refused:
        raise Refusal([_problem(op, why, target, legalizer.editor.table) for op, why in refused.items()])
    placed = [warning._replace(op=legalizer.origin_of(warning.op), part=NAME) for warning in written.warnings]
    return written._replace(warnings=placed)


class _Legalizer:
    def __init__(self, original: Program, support: Support) -> None:
        clone = Clone(original)
        self.editor, self._support, self._values = Editor(clone.program), support, Values()
        self._unknown = _History(original.module)
        self._histories = {
            op: _History(old) for op, old in clone.origins.items() if isinstance(old, Operation)
        }
        self._first_refusals: dict[Operation, Unfaithful] = {}  # by origin, since users know only that op
        self._stuck: dict[Operation, Unfaithful] = {}

    def origin_of(self, op: Operation) -> Operation:
        return self._histories.get(op, self._unknown).origin

    def run(self) -> dict[Operation, Unfaithful]:
        """The original's ops that are in the way."""
        editor, program = self.editor, self.editor.program
        self._prepare()
        self._work([*program.walk()])
        # A rewrite late in a loop can change the types at its start.
        self._work([op for op in program.walk() if op.block is not program.block and op not in self._stuck])
        self._drop_dead_ops()
        refused = {self.origin_of(op): why for op, why in self._stuck.items() if editor.rewiring.holds(op)}
        if not refused:
            self._part_neighbours()
        return refused

    def _prepare(self) -> None:
        editor = self.editor
        for prepare in self._support.preparations:
            prepare(editor)
        self._drop_dead_ops()
        editor.correct_declarations()
        in_place = (op for op in editor.program.walk() if is_in_place(op.name))
        take_out_of_place(editor, filter(self._fault, in_place))
        self._values = Values()
        # Paddle may declare a loop's variable with the dims that it has at the start.
        editor.rewiring.stale.update(op for op in editor.program.walk() if op.regions)

    def _fault(self, op: Operation) -> Fault | None:
        cured = self._histories.get(op, self._unknown).cured
        return self._support.fault(Form(op, self._values, self.editor.table), cured)

    def _work(self, ops: list[Operation]) -> None:
        """Goes in the program's order, so that each op is judged by the final types of its operands."""
        pending = ops[::-1]
        while pending:
            op = pending.pop()
            self.editor.carry_types()
            if not (op.block and (fault := self._fault(op))):
                continue
            cause = why_in_place(op)
            refusal = Unfaithful(cause, cure=CUT) if cause else fault.refusal
            first = self._first_refusals.setdefault(self.origin_of(op), refusal)
            made = None if cause else self._rewritten(op, fault)
            if made is None:
                names_more = refusal.argument and not first.argument
                is_clearer = names_more or refusal.keeps_model > first.keeps_model
                needs = Unfaithful(f"needs a `{op.name}` that {refusal}", cure=refusal.cure)
                self._stuck[op] = needs if is_clearer else first
            pending += reversed(made or ())

    def _rewritten(self, op: Operation, fault: Fault) -> list[Operation] | None:
        """The ops that stand in its place. None if there is no other way to say it."""
        assert op.block
        order, history = op.block.order, self._histories.get(op, self._unknown)
        previous, following = order.before[op], order.after[op]
        for how in filter(None, (fault.rewrite, rewrites.get(op.name), fault.last_resort)):
            attempt = (op.name, str(fault.refusal), how)
            if history.tried.count(attempt) == _MOST_REPEATS or not rewrite(self.editor, op, how):
                continue
            made, cured = [], history.cured
            if fault.condition and fault.condition.is_cured_unseen and how is fault.rewrite:
                cured |= {fault.condition}
            while (previous := order.after[previous]) and previous is not following:
                own = cured if previous.name == op.name else frozenset()
                self._histories[previous] = _History(history.origin, (*history.tried, attempt), own)
                made.append(previous)
            return made
        return None

    def _drop_dead_ops(self) -> None:
        """Parameters stay, so that the converted model can share the original's weights file."""
        program = self.editor.program
        parameters = (op for op in program.block.ops if role_of(op) == "parameter")
        keep_only(self.editor, {*live_ops(program, self.editor.table), *parameters})

    def _part_neighbours(self) -> None:
        editor, neighbours = self.editor, self._support.neighbours
        if not neighbours:
            return
        editor.carry_types()
        readers: dict[Value, list[tuple[Operation, int]]] = {}
        for op, index, value in unshown_meetings(editor.program, editor.table, neighbours):
            readers.setdefault(value, []).append((op, index))
        for value, places in readers.items():
            assert value.block and value.type
            start = value.op if value.op.block is value.block else None
            following = value.block.order.after[start]
            assert following
            fenced = neighbours.fence(Rewriter(editor, following), value)
            editor.rewiring.set_type(fenced, value.type)
            for op, index in places:
                editor.rewiring.set_operand(op, index, fenced)
        editor.rewiring.stale.clear()


def faults_as_it_is(program: Program, target: Target) -> Iterator[tuple[Operation, str]]:
    """Why a target that reads JSON cannot be given a program unconverted. Dead ops count too."""
    support, values, table = support_of(target), Values(), table_of(program)
    for op in program.walk():
        if fault := support.fault(Form(op, values, table)):
            yield op, f"`{op.name}` {fault.refusal}"
    for op, _, _ in unshown_meetings(program, table, support.neighbours) if support.neighbours else ():
        yield op, "an op reads a result that it may be fused with wrongly, or get in another layout"


def _problem(op: Operation, refusal: Unfaithful, target: Target, table: OpTable) -> Problem:
    signature = table.signature(op.name)
    ports = [port.name for port in signature.operands] if signature else []
    part = NAME
    if refusal.argument in op.attributes:
        part = Part("attribute", refusal.argument)
    elif refusal.argument in ports and op.operands[ports.index(refusal.argument)]:
        part = Part("operand", ports.index(refusal.argument))
    message = f"for {target.title}: `{op.name}` {refusal}"
    cure = _BEFOREHAND if refusal.cure == CUT and _is_first(op) else refusal.cure
    return UNSUPPORTED_OP.at(op, f"{message}; {cure}" if cure else message, part)


def _is_first(op: Operation) -> bool:
    """Whether it reads the model's inputs and nothing computed, so that a cut would leave nothing to run."""
    givers = [value.op for each in op.operands if each for value in parts_of(each) or [each]]
    return "input" in map(role_of, givers) and not any(giver.operands for giver in givers)


def _why_undeployable(program: Program) -> tuple[Operation, str] | None:
    """One cause for a program that is no model to deploy, in place of an error for each op."""
    table = table_of(program)
    live = live_ops(program, table)
    for op in program.walk():
        if original_name(op) != op.name:
            return op, "this program is already lowered to kernels"
        if op.name.startswith(_OF_PASSES):
            return op, f"`{op.name}` shows that Paddle's passes have already changed this program"
        if op in live and trains(op.name, table):
            return op, f"`{op.name}` shows that this is a training program"
    for problem in constants_without_data([*program.walk()], program):
        return problem.op, "this program was saved after constant folding, without the folded tensors"
    if all(op.name != FETCH for op in program.block.ops):
        return program.module, f"this program has no `{FETCH}`, so it gives no outputs"
    return None
