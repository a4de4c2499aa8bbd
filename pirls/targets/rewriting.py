"""Replaces an op with others that compute the same."""

from collections.abc import Callable, Sequence
from typing import Any

from pirls.formats.registry import Registry
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor, Type
from pirls.targets import rewrites as package
from pirls.transform.editor import Editor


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
        attributes = {spec.name: op.attributes[spec.name] for spec in signature.attributes}
        first, *others = (result.type for result in op.results)
        assert isinstance(first, DenseTensor)
        types: list[Any] = [first if dims is None else DenseTensor(first.dtype, tuple(dims)), *others]
        operands = (*operands, *op.operands[len(operands) :])
        return self.editor.insert(op.name, operands, attributes | changed, types=types, before=op).results[0]


# Gives what replaces the op's first results. It gives None, before building anything, if it does not apply.
Rewrite = Callable[[Rewriter, Operation], Value | Sequence[Value] | None]
rewrites = Registry[Rewrite](package)


def rewrite(editor: Editor, op: Operation, how: Rewrite) -> bool:
    """False if the rewrite does not apply to this op."""
    found = how(Rewriter(editor, op), op)
    if found is None:
        return False
    for old, new in zip(op.results, [found] if isinstance(found, Value) else found, strict=False):
        if new.op in editor.rewiring.inserted and (type := _sharpest(old.type, new.type)):
            editor.rewiring.set_type(new, type)
        editor.replace_all_uses(old, new)
    editor.erase(op)
    return True


def _sharpest(old: Type | None, new: Type | None) -> Type | None:
    """The ops that replace one may tell less of its result's dims than it did."""
    if not (isinstance(old, DenseTensor) and isinstance(new, DenseTensor)) or len(old.dims) != len(new.dims):
        return None
    dims = tuple(known if dim < 0 else dim for known, dim in zip(old.dims, new.dims, strict=True))
    return new._replace(dims=dims) if dims != new.dims else None
