"""The types of values."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pirls.ir.interning import Interned

if TYPE_CHECKING:
    from pirls.ir.attributes import Attribute

Dims = tuple[int, ...]  # any negative dim is unknown
ANY_LAYOUT = "Undefined(AnyLayout)"


class Type(Interned):
    """The type of a value. Equal types are one object."""

    kind: str

    @property
    def id(self) -> str:
        return "NULL" if self.kind == "null" else f"t_{self.kind}"

    def __str__(self) -> str:
        return _spelling[0](self) if _spelling else repr(self)


_spelling: list[Callable[[Type], str]] = []  # filled by the dialects, which know how a type prints


def spell_types_with(speller: Callable[[Type], str]) -> None:
    _spelling[:] = [speller]


class SimpleType(Type):
    """A type with no parameters, such as `f32` or `cf.stack`."""

    FIELDS = ("kind",)

    def __new__(cls, kind: str) -> SimpleType:
        return cls._intern(kind)


NULL_TYPE = SimpleType("null")


class ShapedType(Type):
    """A type with an element type and dims."""

    dtype: Type
    dims: Dims


class _StoredTensor(ShapedType):
    FIELDS = ("dtype", "dims", "layout", "lod", "offset")
    layout: str
    lod: tuple[Dims, ...]
    offset: int


class DenseTensor(_StoredTensor):
    kind = "dtensor"

    def __new__(
        cls, dtype: Type, dims: Dims, layout: str = "NCHW", lod: tuple[Dims, ...] = (), offset: int = 0
    ) -> DenseTensor:
        return cls._intern(dtype, dims, layout, lod, offset)


class SelectedRows(_StoredTensor):
    kind = "selected_rows"

    def __new__(
        cls, dtype: Type, dims: Dims, layout: str = "NCHW", lod: tuple[Dims, ...] = (), offset: int = 0
    ) -> SelectedRows:
        return cls._intern(dtype, dims, layout, lod, offset)


class TensorArray(ShapedType):
    kind = "dense_tensor_array"
    FIELDS = ("dtype", "dims", "layout")
    layout: str

    def __new__(cls, dtype: Type, dims: Dims = (), layout: str = "NCHW") -> TensorArray:
        return cls._intern(dtype, dims, layout)


# What Paddle leaves in a sparse tensor's components until it runs.
_UNSET = DenseTensor(SimpleType("f32"), (), ANY_LAYOUT)


class SparseCooTensor(ShapedType):
    kind = "sparse_coo_tensor"
    FIELDS = ("dtype", "dims", "non_zero_dims", "layout", "indices", "elements")

    def __new__(
        cls,
        dtype: Type,
        dims: Dims,
        non_zero_dims: Dims = (),
        layout: str = "NCHW",
        indices: Type = _UNSET,
        elements: Type = _UNSET,
    ) -> SparseCooTensor:
        return cls._intern(dtype, dims, non_zero_dims, layout, indices, elements)


class SparseCsrTensor(ShapedType):
    kind = "sparse_csr_tensor"
    FIELDS = ("dtype", "dims", "layout", "crows", "cols", "elements")

    def __new__(
        cls,
        dtype: Type = _UNSET.dtype,
        dims: Dims = (),
        layout: str = "NCHW",
        crows: Type = _UNSET,
        cols: Type = _UNSET,
        elements: Type = _UNSET,
    ) -> SparseCsrTensor:
        return cls._intern(dtype, dims, layout, crows, cols, elements)


class DistTensor(Type):
    """A dense tensor that is split or copied over a mesh of processes."""

    kind = "dist_dtensor"
    FIELDS = ("tensor", "dist", "local_dims")
    tensor: DenseTensor
    dist: Attribute
    local_dims: Dims

    def __new__(cls, tensor: DenseTensor, dist: Attribute, local_dims: Dims | None = None) -> DistTensor:
        if local_dims is None:
            local_dims = _shard(tensor.dims, dist)
        return cls._intern(tensor, dist, local_dims)


def _shard(dims: Dims, dist: Attribute) -> Dims:
    mesh, dims_mapping, _ = dist.value
    parts = dict(enumerate(mesh.value[0]))
    local = list(dims)
    for axis, mesh_axis in enumerate(dims_mapping[: len(dims)]):
        if dims[axis] >= 0 and parts.get(mesh_axis, 0) > 0:
            local[axis] = -(-dims[axis] // parts[mesh_axis])
    return tuple(local)


class Vector(Type):
    """Several values that are passed as one."""

    kind = "vec"
    FIELDS = ("elements",)
    elements: tuple[Type, ...]

    def __new__(cls, elements: tuple[Type, ...]) -> Vector:
        return cls._intern(elements)


class OpaqueType(Type):
    """A type that no dialect here defines, kept as its text, its JSON, or both."""

    kind = "opaque"
    FIELDS = ("text", "json")
    text: str
    json: str

    def __new__(cls, text: str, json: str = "") -> OpaqueType:
        return cls._intern(text, json)


def tensor_of(type: Type | None) -> ShapedType | None:
    """The whole tensor, however it is distributed. None for any other type."""
    whole = type.tensor if isinstance(type, DistTensor) else type
    return whole if isinstance(whole, ShapedType) else None


def dims_compatible(left: Dims, right: Dims) -> bool:
    return len(left) == len(right) and all(a == b or a < 0 or b < 0 for a, b in zip(left, right, strict=True))


def compatible(left: Type, right: Type) -> bool:
    """Whether one value could have both types. What Paddle's print leaves out is not compared."""
    if left is right:
        return True
    if isinstance(left, Vector) and isinstance(right, Vector):
        return len(left.elements) == len(right.elements) and all(
            map(compatible, left.elements, right.elements)
        )
    if isinstance(left, DistTensor) and isinstance(right, DistTensor):
        return compatible(left.tensor, right.tensor)
    if left.kind != right.kind or not isinstance(left, ShapedType) or not isinstance(right, ShapedType):
        return False
    if isinstance(left, SparseCsrTensor):
        return True
    return left.dtype is right.dtype and (
        isinstance(left, TensorArray) or dims_compatible(left.dims, right.dims)
    )
