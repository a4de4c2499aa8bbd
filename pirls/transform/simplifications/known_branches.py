"""Replaces an `if` whose condition is known with the branch that it takes."""

from pirls.analysis.sharing import changing_values
from pirls.analysis.values import Values
from pirls.dialects.effects import hands_out
from pirls.ir.operations import Block, Operation, Value, best_type
from pirls.ir.types import DenseTensor
from pirls.transform.editor import Editor


def known_branches(editor: Editor, values: Values) -> dict[Operation, Block]:
    """The block that each such `if` takes. Those that others hold come first."""
    found = {}
    for op in editor.program.walk():
        is_whole = op.name == "pd_op.if" and len(op.operands) == 1 and len(op.blocks()) == 2
        if is_whole and (truth := values.contents_of(op.operands[0])) and len(truth) == 1:
            found[op] = op.blocks()[not truth[0]]
    changing = changing_values(editor.program, editor.table) if found else set()
    return {
        op: block
        for op, block in reversed(found.items())
        if op.operands[0] not in changing and _yields_results(op, block)
    }


def _yields_results(op: Operation, block: Block) -> bool:
    given = [value for end in op.yields() if end.block is block for value in end.operands if value]
    return len(given) == len(op.results) and not block.arguments


def inline_branches(editor: Editor, branches: dict[Operation, Block]) -> None:
    """A result shares the memory of what the branch yields, so that can stand in for it."""
    for holder, block in branches.items():
        for result in holder.results:
            _copy_where_handed_on(editor, result)
        for op in [*block.ops]:
            if op.name != "cf.yield":
                editor.rewiring.hoist(op)
                continue
            for result, value in zip(holder.results, filter(None, op.operands), strict=True):
                editor.replace_all_uses(result, value)
        editor.erase(holder)


def _copy_where_handed_on(editor: Editor, result: Value) -> None:
    """An output, a yield and a loop each need a tensor of their own, which the `if` gave them."""
    users = dict.fromkeys(result.uses) if isinstance(best_type(result), DenseTensor) else ()
    for user in users:
        if hands_out(user) or user.name == "pd_op.while":
            copy = editor.insert("assign", [result], before=user).results[0]
            editor.replace_all_uses(result, copy, keep={*result.uses} - {user})
