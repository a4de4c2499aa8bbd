"""Lets the users of equal constants share the first."""

from collections import ChainMap
from collections.abc import Hashable

from pirls.analysis.sharing import overwritten_values
from pirls.dialects.effects import CONSTANT_OPS, hands_out
from pirls.ir.operations import Block, Operation, Value, best_type
from pirls.transform.editor import Editor

_WITHOUT_MEANING = ("struct_name", "op_callstack", "stop_gradient")


def merge_equal_constants(editor: Editor) -> None:
    """A constant stays apart if it is overwritten, starts a loop variable, or leaves its block."""
    editor.carry_types()
    overwritten = overwritten_values(editor.program, editor.table)

    def merge(block: Block, visible: ChainMap[Hashable, Value]) -> None:
        for op in block.ops:
            for inner in op.blocks():
                # Other regions, such as a fused kernel's, may not read outer values freely.
                merge(inner, visible.new_child() if op.name in ("pd_op.if", "pd_op.while") else ChainMap())
            if op.name not in CONSTANT_OPS or len(op.results) != 1 or op.broken or op.elided:
                continue
            value = op.results[0]
            if value in overwritten or any(map(hands_out, value.uses)):
                continue
            first = visible.setdefault((op.name, _telling_attributes(op), best_type(value)), value)
            if first is not value:
                editor.replace_all_uses(value, first)
                editor.erase(op)

    merge(editor.program.block, ChainMap())


def _telling_attributes(op: Operation) -> Hashable:
    """The attributes that decide what the op computes."""
    return frozenset(item for item in op.attributes.items() if item[0] not in _WITHOUT_MEANING)
