"""How a value's shape is shown everywhere: `[N, 16, ⌈H/2⌉]`."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from pirls.dialects.placement import placed, whole
from pirls.ir.operations import Value, best_type
from pirls.ir.types import DenseTensor, DistTensor, Type, Vector

if TYPE_CHECKING:
    from pirls.analysis.sizes.table import Sizes

Spelled = Sequence[int | str]  # the dims of one tensor


def spell_shape(dims: Iterable[int | str]) -> str:
    return f"[{', '.join('?' if isinstance(dim, int) and dim < 0 else str(dim) for dim in dims)}]"


def _spell_placed(type: Type | None, dims: Spelled) -> str:
    """A shape with its placement: `[8] on gpu`, or `[8/d0, 16] partial(d1)` over the mesh axes 0 and 1."""
    if isinstance(type, DistTensor):
        _, mapping, partial = type.dist.value
        over = {axis: f"/d{each}" for axis, each in enumerate(mapping) if each >= 0}
        split = (spell_shape([dim])[1:-1] + over.get(axis, "") for axis, dim in enumerate(dims))
        summed = ", ".join(f"d{entry[0]}" for entry in partial if entry)
        return spell_shape(split) + (f" partial({summed})" if summed else "")
    found = placed(type)
    return spell_shape(dims) + (f" on {found[0]}" if found and found[0] not in ("cpu", "undefined") else "")


class Shapes:
    """Paddle's own symbolic shapes come first, then the named sizes, and last the declared dims."""

    def __init__(
        self, sizes: "Sizes | None" = None, symbolic: Callable[[Value], Sequence[Spelled]] = lambda _: ()
    ) -> None:
        self.sizes, self._symbolic = sizes, symbolic

    def typed(self, value: Value) -> str:
        """The dtype and the shape, such as `f32[N, 16]`, or `3 of f32[N]` for a vector."""
        return self._spell(value, "")

    def short(self, value: Value) -> str:
        """Leaves out the dtype where it is f32 and there are dims."""
        return self._spell(value, "f32")

    def dims(self, value: Value) -> Spelled | None:
        """The dims of a dense tensor, or None for any other value."""
        type = whole(best_type(value))
        return self._tensors(value, [type])[0] if isinstance(type, DenseTensor) else None

    def _spell(self, value: Value, implied: str) -> str:
        def spell(type: Type | None, dims: Spelled) -> str:
            if not isinstance(tensor := whole(type), DenseTensor):
                return str(type or "?")
            dtype = "bool" if tensor.dtype.kind == "bool" else str(tensor.dtype)
            return ("" if dims and dtype == implied else dtype) + _spell_placed(type, dims)

        type = best_type(value)
        types = type.elements if isinstance(type, Vector) else [type]
        parts = [*map(spell, types, self._tensors(value, types))]
        if not isinstance(type, Vector):
            return parts[0]
        return f"{len(parts)} of {parts[0]}" if len(set(parts)) == 1 else f"({', '.join(parts)})"

    def _tensors(self, value: Value, types: Sequence[Type | None]) -> Sequence[Spelled]:
        declared = [type.dims if isinstance(type, DenseTensor) else () for type in map(whole, types)]
        if [*map(len, own := self._symbolic(value))] == [*map(len, declared)]:
            return own
        if not (sizes := self.sizes):
            return declared
        found = sizes.parts_of(value) if (only := sizes.dims_of(value)) is None else [only]
        named = [[dim if isinstance(dim, int) else sizes.spelled(dim) for dim in dims] for dims in found]
        return named if len(named) == len(declared) else declared
