"""The side table: from a value to its type and what is known of its contents."""

from collections.abc import Iterator, Sequence

from pirls.analysis.contents import EVALUATORS, Call, Contents, Elements, Small, held_as, is_small
from pirls.analysis.folding import Constant
from pirls.analysis.shapes.tensors import Conflict, product
from pirls.dialects.effects import PICKING_OPS, SHARING_OPS, changed_operands
from pirls.dialects.registry import DTYPE_NAMES
from pirls.ir.operations import Argument, Operation, Unresolved, Value, best_type
from pirls.ir.types import NULL_TYPE, DenseTensor, Type, Vector

SHAPE_OPS = frozenset(("pd_op.shape", "pd_op.shape64", "pd_op.numel"))
_SPLITS = frozenset(("pd_op.split", "pd_op.split_with_num", "pd_op.unbind", "pd_op.unstack"))
_FOLLOWED = frozenset((*EVALUATORS, *SHAPE_OPS, *_SPLITS, *PICKING_OPS, "builtin.combine"))
_RESHAPING_IN_PLACE = frozenset(
    f"pd_op.{name}_"
    for name in ("assign_out", "flatten", "reshape", "set", "squeeze", "transpose", "unsqueeze")
)
_WITHOUT_OPERANDS = ("pd_op.full", "pd_op.full_int_array", "pd_op.assign_value", "pd_op.assign_value_")


class Values:
    """Contents are worked out when asked for, so it holds only while the program does not change.

    A new one knows the declared types; `propagation.analyse` gives one that knows all that can be inferred.
    """

    def __init__(self) -> None:
        self.types: dict[Value, Type] = {}  # those that differ from what is declared
        self.conflicts: dict[Operation, Conflict] = {}
        self._contents: dict[Value, Contents | None] = {}

    def type_of(self, value: Value | None) -> Type | None:
        return NULL_TYPE if value is None else self.types.get(value) or best_type(value)

    def contents_of(self, value: Value | None) -> Contents | None:
        """Flat, and None if no element is known. A vector has those of its tensors, one after another."""
        if value is None or not self.is_followed(value):
            return None
        pending, opened = [value], set()
        while pending:  # no recursion, since a chain may be of any length
            each = pending.pop()
            if each in self._contents:
                continue
            if each in opened:
                self._contents[each] = self._evaluate(each)
                continue
            opened.add(each)
            pending.append(each)
            if each.op.name not in SHAPE_OPS:
                pending += (v for v in each.op.operands if v and v not in opened and self.is_followed(v))
        return self._contents[value]

    def constant_of(self, value: Value | None) -> Constant | None:
        """The contents as shape functions take them: a number, or a list."""
        contents, type = self.contents_of(value), self.type_of(value)
        if value is None or contents is None:
            return None
        if isinstance(type, Vector):
            return contents if len(contents) == len(type.elements) else None
        if len(contents) == 1 and isinstance(type, DenseTensor):
            is_number = not type.dims or value.op.name == "pd_op.full"
            return contents[0] if is_number else contents
        return contents if isinstance(type, DenseTensor) and len(type.dims) == 1 else None

    def is_followed(self, value: Value) -> bool:
        """Whether anything could be known of its contents."""
        if value.op.name not in _FOLLOWED or value.op.broken or isinstance(value, Argument | Unresolved):
            return False
        return self._sizes(value) is not None

    def forget_contents(self, value: Value) -> None:
        self._contents.pop(value, None)

    def _tensors(self, value: Value | None) -> Sequence[Type | None]:
        type = self.type_of(value)
        return type.elements if isinstance(type, Vector) else (type,)

    def _sizes(self, value: Value | None) -> list[int] | None:
        types = self._tensors(value)
        sizes = [product(t.dims) for t in types if isinstance(t, DenseTensor) and is_small(t.dims)]
        return sizes if len(sizes) == len(types) else None

    def _spread(self, value: Value | None) -> Iterator[Small]:
        known, start = self._contents.get(value) if value else None, 0
        for type in self._tensors(value):
            if isinstance(type, DenseTensor) and is_small(type.dims):
                size = product(type.dims)
                contents = known[start : start + size] if known else (None,) * size
                yield Small(DTYPE_NAMES.get(type.dtype, ""), type.dims, contents)
                start += size
            else:
                yield Small("", (-1, -1), ())

    def _evaluate(self, value: Value) -> Contents | None:
        size = sum(self._sizes(value) or ())
        found = self._elements(value, size)
        if found is None or len(found) != size or is_overwritten(value):
            return None
        type = self.type_of(value)
        if isinstance(type, DenseTensor):
            found = [held_as(DTYPE_NAMES.get(type.dtype, ""), number) for number in found]
        return tuple(found) if not found or any(number is not None for number in found) else None

    def _elements(self, value: Value, size: int) -> Elements:
        op, type = value.op, self.type_of(value)
        operands = [small for operand in op.operands for small in self._spread(operand)]
        if not operands and op.name not in _WITHOUT_OPERANDS:
            return None
        if op.name in SHAPE_OPS:
            return self.measured(op)
        if op.name == "builtin.combine":
            return [number for small in operands for number in small.contents]
        if op.name in _SPLITS:
            return operands[0].contents if len(operands[0].dims) == 1 else None
        attributes = op.plain_attributes()
        if op.name in PICKING_OPS:
            index = attributes.get("index") if op.name == "builtin.slice" else op.results.index(value)
            return next((small.contents for at, small in enumerate(operands) if at == index), None)
        if not isinstance(type, DenseTensor):
            return None
        if op.name == "pd_op.full" and attributes.get("shape") != type.dims:  # a loop's placeholder
            return None
        if op.name == "pd_op.assign_value_" and any(v and len(v.uses) > 1 for v in op.operands):
            return None  # another op may write the same tensor
        return EVALUATORS[op.name](Call(operands, attributes, DTYPE_NAMES.get(type.dtype, ""), size))

    def measured(self, op: Operation) -> Elements:
        """What one of `SHAPE_OPS` gives, before anything overwrites it."""
        x = op.operands[0]
        type = self.type_of(x)
        if x is None or not isinstance(type, DenseTensor):
            return None
        for user in x.uses:
            if user.name in _RESHAPING_IN_PLACE and overwrites(user, x):
                return None
        dims = [product(type.dims)] if op.name == "pd_op.numel" else type.dims
        return [dim if dim >= 0 else None for dim in dims]


def overwrites(op: Operation, value: Value) -> bool:
    changed = changed_operands(op.name, len(op.operands))
    return changed is None or any(op.operands[index] is value for index in changed)


def is_overwritten(value: Value) -> bool:
    sharing, seen = [value], {value}
    for each in sharing:
        for user in each.uses:
            if overwrites(user, each):
                return True
            if user.name in SHARING_OPS:
                sharing += (result for result in user.results if result not in seen)
                seen.update(user.results)
    return False
