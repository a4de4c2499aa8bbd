"""Replaces an op with others that compute the same."""

from collections.abc import Callable, Sequence
from typing import Any

from pirls.analysis.values import Values
from pirls.formats.form import Form
from pirls.formats.registry import Registry
from pirls.formats.tensors import END, dtype_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor, Type
from pirls.targets import rewrites as package
from pirls.transform.editor import Editor


class Rewriter:
    """Builds the ops that replace one."""

    def __init__(self, editor: Editor, op: Operation) -> None:
        self.editor = editor
        self.form = Form(op, Values(), editor.table)

    def __call__(self, name: str, /, *operands: Any, types: Any = None, **attributes: Any) -> Value:
        """Inserts an op, and gives its first result. It needs `types` only if they cannot be inferred."""
        return self.editor.insert(name, operands, attributes, types=types, before=self.form.op).results[0]

    def cast(self, x: Value | None, dtype: str, shape: Sequence[int] | None = None) -> Value:
        return self("cast", x if shape is None else self("reshape", x, shape), dtype=dtype)

    def number(self, value: float, dtype: str = "float32") -> Value:
        return self("full", shape=[], value=float(value), dtype=dtype)

    def filled(self, like: Value | None, value: float | Value) -> Value:
        return self("full_like", like, value, dtype=dtype_of(like))

    def plus(self, x: Value | None, number: float) -> Value:
        return self("scale", x, 1.0, bias=float(number))

    def slice(self, x: Value | None, axis: int, start: int = 0, end: int = END) -> Value:
        return self("slice", x, [start], [end], axes=[axis])

    def again(self, *operands: Any, dims: Sequence[int] | None = None, **changed: Any) -> Value:
        """The op itself with other first operands and attributes. `dims` are its first result's, if new."""
        op = self.form.op
        attributes = {spec.name: op.attributes[spec.name] for spec in self.form.signature.attributes}
        first, *others = (result.type for result in op.results)
        assert isinstance(first, DenseTensor)
        types = [first if dims is None else DenseTensor(first.dtype, tuple(dims)), *others]
        return self(op.name, *operands, *op.operands[len(operands) :], types=types, **attributes | changed)


# Gives what replaces the op's first results. It gives None, before building anything, if it does not apply.
Rewrite = Callable[[Rewriter, Operation], Value | Sequence[Value] | None]
rewrites = Registry[Rewrite](package)


def rewrite(editor: Editor, op: Operation, how: Rewrite) -> bool:
    """Replaces the op, and gives False if the rewrite does not apply to it."""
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
