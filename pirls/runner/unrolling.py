"""Brings the ops of a loop or a branch into the outer block, where their results can be given out."""

from pirls.dialects.roles import FETCH
from pirls.ir.cloning import Clone
from pirls.ir.operations import Block, Operation, Value
from pirls.ir.program import Program
from pirls.runner.parts import is_tensor
from pirls.transform.editor import Editor

WHILE, IF = "pd_op.while", "pd_op.if"


class Unrolled(Clone):
    """The program as far as the op that holds `block`, and then the block's ops, which `ops` lists.

    A loop first makes `turns` turns, so those ops meet the numbers of the next one.
    """

    def __init__(self, original: Program, block: Block, turns: int = 0) -> None:
        holder, outline = block.op, Program(original.version, original.trainable)
        outline.declarations, outline.weights = original.declarations, original.weights
        is_loop = holder.name == WHILE
        outline.block.splice(0, 0, original.block.ops[: original.block.ops.index(holder) + is_loop])
        super().__init__(outline)  # which only lists those ops
        for argument, result in zip(block.arguments, holder.results, strict=False):
            self.values[argument] = self.values[result]
        before = self.program.block.ops[-1]
        self.ops = [self._op(op) for op in block.ops if op.name != "cf.yield"]
        for op in self.ops:
            self.program.block.append(op)
        editor = Editor(self.program)
        # As outputs, the values that a changed op gives can still be paired with the other model's.
        for at, value in enumerate(block.ops[-1].operands):
            if value and is_tensor(value):
                editor.insert(FETCH, [self.values[value]], {"name": f"pirls_yield_{at}"})
        if is_loop:  # it stays even for 0 turns, or Paddle would take its counters for constants
            _stop_after(editor, before, turns)


def _stop_after(editor: Editor, loop: Operation, turns: int) -> None:
    [body], [end], rewiring = loop.blocks(), loop.yields(), editor.rewiring

    def number(value: int, before: Operation) -> Value:
        attributes = {"shape": [], "value": value, "dtype": "int64", "place": "cpu"}
        return editor.insert("full", [], attributes, before=before).results[0]

    def limited(condition: Value | None, done: Value, before: Operation) -> Value:
        is_early = editor.insert("less_than", [done, number(turns, before)], before=before).results[0]
        return editor.insert("logical_and", [condition, is_early], before=before).results[0]

    start = number(0, loop)
    rewiring.recast(loop, loop.name, [limited(loop.operands[0], start, loop), *loop.operands[1:], start])
    rewiring.add_result(loop, start)
    done = editor.insert("add", [rewiring.add_argument(body, start), number(1, end)], before=end).results[0]
    rewiring.recast(end, end.name, [limited(end.operands[0], done, end), *end.operands[1:], done])
