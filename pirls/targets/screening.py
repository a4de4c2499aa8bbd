"""Turns down the programs that are no model to deploy, with one cause in place of an error for each op."""

from pirls.analysis.needs import live_ops
from pirls.dialects.op_table import table_of
from pirls.dialects.roles import FETCH
from pirls.dialects.training import trains
from pirls.ir.lowering import original_name
from pirls.ir.operations import Operation
from pirls.ir.problems import Refusal
from pirls.ir.program import Program
from pirls.lint.rules.saved_models import constants_without_data
from pirls.lint.rules.targets import UNSUPPORTED_OP
from pirls.targets.known import Target

_EXPORT = "convert the model as `paddle.jit.save` exports it"
_OF_PASSES = ("onednn_op.", "cinn_op.", "dist_op.", "custom_engine.")


def refuse_undeployable(program: Program, target: Target) -> None:
    if found := _cause(program):
        op, cause = found
        raise Refusal([UNSUPPORTED_OP.at(op, f"for {target.title}: {cause}; {_EXPORT}")])


def _cause(program: Program) -> tuple[Operation, str] | None:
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
