"""Finds the rewrite for an op that a target has turned down."""

from collections.abc import Callable, Sequence
from typing import Any

from pirls.dialects.registry import dtype_name
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor
from pirls.targets import rewrites as package
from pirls.targets.refusal import Unfaithful
from pirls.targets.registry import Registry
from pirls.transform.editor import Editor


def dims_of(value: Value | None) -> tuple[int, ...]:
    """As PIR has them. For Paddle Lite, a legacy variable has one dim where these are none."""
    if not (value and isinstance(value.type, DenseTensor)):
        raise Unfaithful("works on what is not a dense tensor")
    return value.type.dims


def dtype_of(value: Value | None) -> str:
    assert value and isinstance(value.type, DenseTensor)
    return dtype_name(value.type.dtype)


def is_channels_last(op: Operation) -> bool:
    return "data_format" in op.attributes and op.plain("data_format").upper().endswith("C")


class Rewriter:
    """Builds the ops that replace one."""

    def __init__(self, editor: Editor, op: Operation) -> None:
        self.editor = editor
        self._op = op

    def __call__(self, name: str, *operands: Any, **attributes: Any) -> Value:
        """Inserts an op, and gives its first result."""
        return self.editor.insert(name, operands, attributes, before=self._op).results[0]

    def again(self, *operands: Any, dims: Sequence[int] | None = None, **changed: Any) -> Value:
        """The op itself with other first operands and attributes. `dims` are its first result's, if new."""
        op = self._op
        signature = self.editor.table.signature(op.name)
        assert signature
        attributes = {spec.name: op.plain(spec.name) for spec in signature.attributes}
        first, *others = (result.type for result in op.results)
        assert isinstance(first, DenseTensor)
        types: list[Any] = [first if dims is None else DenseTensor(first.dtype, tuple(dims)), *others]
        operands = (*operands, *op.operands[len(operands) :])
        return self.editor.insert(op.name, operands, attributes | changed, types=types, before=op).results[0]


# Gives what replaces the op's first results. It gives None, before building anything, if it does not apply.
Rewrite = Callable[[Rewriter, Operation], Value | Sequence[Value] | None]
rewrites = Registry[Rewrite](package)


def rewrite(editor: Editor, op: Operation, workaround: Rewrite | None) -> bool:
    """False if there is no other way to say this op. A target's own workaround comes first."""
    how = workaround or rewrites.get(op.name)
    found = how(Rewriter(editor, op), op) if how else None
    if found is None:
        return False
    if found is op.results:  # it was mended where it stands
        return True
    for old, new in zip(op.results, [found] if isinstance(found, Value) else found, strict=False):
        editor.replace_all_uses(old, new)
    editor.erase(op)
    return True
