"""The side table: from a value to its type and what is known of its contents."""

from collections.abc import Iterator

from pirls.analysis.constants import Constant, Number
from pirls.analysis.contents import EVALUATORS, Call, Contents, Elements, Small, held_as, is_small
from pirls.analysis.shapes.tensors import Conflict, product, tensors_of
from pirls.analysis.sharing import is_overwritten
from pirls.base.caches import content_cache
from pirls.dialects.effects import PICKING_OPS, SHAPE_OPS, overwrites
from pirls.dialects.registry import DTYPE_NAMES
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Argument, Operation, Unresolved, Value, best_type
from pirls.ir.types import NULL_TYPE, DenseTensor, Type, Vector

LITERAL_OPS = frozenset(("pd_op.full", "pd_op.full_int_array", "builtin.combine"))
_SPLITS = frozenset(("pd_op.split", "pd_op.split_with_num", "pd_op.unbind", "pd_op.unstack"))
_FOLLOWED = frozenset((*EVALUATORS, *SHAPE_OPS, *_SPLITS, *PICKING_OPS, "builtin.combine"))
_RESHAPING_IN_PLACE = frozenset(
    f"pd_op.{name}_"
    for name in ("assign_out", "flatten", "reshape", "set", "squeeze", "transpose", "unsqueeze")
)
_WITHOUT_OPERANDS = ("pd_op.full", "pd_op.full_int_array", "pd_op.assign_value", "pd_op.assign_value_")


class Values:
    """What is known of a program's values. It is filled lazily, so the program must not change meanwhile.

    A new table knows the declared types; `propagation.analyse` gives one that knows all that can be inferred.
    """

    def __init__(self) -> None:
        self.types: dict[Value, Type] = {}  # those that differ from what is declared
        self.conflicts: dict[Operation, Conflict] = {}
        self._contents: dict[Value, Contents | None] = {}
        self._literals: dict[Value, Constant | None] = {}

    def type_of(self, value: Value | None) -> Type | None:
        return NULL_TYPE if value is None else self.types.get(value) or best_type(value)

    def contents_of(self, value: Value | None) -> Contents | None:
        """The elements in one row, or None if none is known. A vector has its tensors', one after another."""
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

    def literal_of(self, value: Value | None) -> Constant | None:
        """The constant as `LITERAL_OPS` spell it. No other op is followed, so it is cheap."""
        if value is None or value.op.name not in LITERAL_OPS:
            return None
        if value not in self._literals:
            self._literals[value] = self._literal(value)
        return self._literals[value]

    def _literal(self, value: Value) -> Constant | None:
        op, named = value.op, value.op.attributes.get
        if op.broken or type(value) is not Value:
            return None
        if op.name == "builtin.combine":  # a write to it is one to its elements
            elements = tuple(map(self._lone_number, op.operands))
            return elements if any(element is not None for element in elements) else None
        found = _spelled(op.name, named("value"), named("shape"), named("dtype"), value.type)
        return None if found is None or is_overwritten(value) else found

    def _lone_number(self, value: Value | None) -> Number | None:
        literal = self.literal_of(value) if value and value.op.name != "builtin.combine" else None
        return (literal[0] if len(literal) == 1 else None) if isinstance(literal, tuple) else literal

    def is_followed(self, value: Value) -> bool:
        """Whether anything could be known of its contents."""
        if value.op.name not in _FOLLOWED or value.op.broken or isinstance(value, Argument | Unresolved):
            return False
        return self._sizes(value) is not None

    def forget_contents(self, value: Value) -> None:
        self._contents.pop(value, None)

    def _sizes(self, value: Value | None) -> list[int] | None:
        types = tensors_of(self.type_of(value))
        sizes = [product(t.dims) for t in types if isinstance(t, DenseTensor) and is_small(t.dims)]
        return sizes if len(sizes) == len(types) else None

    def _spread(self, value: Value | None) -> Iterator[Small]:
        known, start = self._contents.get(value) if value else None, 0
        for type in tensors_of(self.type_of(value)):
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


@content_cache(1024)
def _spelled(
    op_name: str, value: Attribute | None, shape: Attribute | None, dtype: Attribute | None, type: Type | None
) -> Constant | None:
    """A `full` of one element is a number."""
    given, dims, dtype_name = (each.plain() if each else None for each in (value, shape, dtype))
    found = EVALUATORS[op_name](Call((), {"value": given}, str(dtype_name), 1))
    if found is None or op_name != "pd_op.full":
        return None if found is None else tuple(found)
    if not isinstance(type, DenseTensor) or dims != type.dims:
        return None
    if all(dim == 1 for dim in type.dims):
        return found[0]
    return tuple(found) * type.dims[0] if len(type.dims) == 1 and is_small(type.dims) else None
