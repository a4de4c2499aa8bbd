"""Ops that reshape, join, cut or repeat tensors."""

from math import prod

from pirls.analysis.sizes.algebra import is_named
from pirls.formats.onnx.building import END
from pirls.formats.onnx.graph import Extent, Tensor
from pirls.formats.onnx.lowering import Lowering, lowers
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation
from pirls.ir.types import Vector

_PADDING_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge"}


def _constant_shape(g: Lowering, op: Operation) -> list[int] | None:
    """The result's dims as numbers, with 0 for those that stay and at most one -1."""
    assert op.operands[0]
    old, new = (g.named_sizes.dims_of(value) for value in (op.operands[0], op.results[0]))
    if old is None or new is None or 0 in new:
        return None
    shape = [
        dim if isinstance(dim, int) else 0 if old[axis : axis + 1] == (dim,) else -1
        for axis, dim in enumerate(new)
    ]
    may_be_empty = not all(is_named(dim) for dim, size in zip(new, shape, strict=True) if size == 0)
    return shape if shape.count(-1) + may_be_empty <= 1 else None


@lowers("reshape")
def reshape(g: Lowering, op: Operation) -> Tensor:
    x, shape = g[op.operands[0]], _constant_shape(g, op)
    return g("Reshape", x, g.extent_list(op.operands[1])) if shape is None else g.reshape(x, shape)


@lowers("flatten")
def flatten(g: Lowering, op: Operation) -> Tensor:
    x, shape = g[op.operands[0]], _constant_shape(g, op)
    if shape is not None:
        return g.reshape(x, shape)
    sizes = g.sizes(x)
    start, stop = (op.plain(name) % len(sizes) for name in ("start_axis", "stop_axis"))
    if (start, stop + 1) == (1, len(sizes)):
        return g("Flatten", x)
    return g("Reshape", x, [*sizes[:start], prod(sizes[start : stop + 1]), *sizes[stop + 1 :]])


@lowers("squeeze")
def squeeze(g: Lowering, op: Operation) -> Tensor:
    x, dims = g[op.operands[0]], dims_of(op.operands[0])
    named = {*g.form(op).axes()} if dims else set()
    axes = [
        axis for axis in sorted(named) or range(len(dims)) if dims[axis] == 1 or (named and dims[axis] < 0)
    ]
    if x.is_stored or not axes:
        return g.reshape(x, g.static_dims(op.results[0])) if axes else x
    source, added = g.unsqueezed.get(x, (x, []))
    return source if added == axes else g.along("Squeeze", x, axes)


@lowers("unsqueeze")
def unsqueeze(g: Lowering, op: Operation) -> Tensor:
    return g.unsqueeze(g[op.operands[0]], *g.form(op).inserted_axes())


@lowers("transpose")
def transpose(g: Lowering, op: Operation) -> Tensor:
    return g.transpose(g[op.operands[0]], *g.form(op).axes("perm"))


@lowers("concat")
def concat(g: Lowering, op: Operation) -> Tensor:
    parts = g.parts(op.operands[0])
    filled = [part for part in parts if 0 not in (part.dims or ())] or parts
    return g.concat(filled, g.form(op).integers("axis")[0] % len(filled[0].dims or ()))


@lowers("stack")
def stack(g: Lowering, op: Operation) -> Tensor:
    """Exports stack tensors without dims and those of one element together."""
    parts, rank = g.operands(op), len(dims_of(op.results[0]))
    if len({len(part.dims or ()) for part in parts}) > 1:
        parts = [g.reshape(part, [1] * (rank - 1)) for part in parts]
    axis = op.plain("axis") % rank
    return g.concat([g.unsqueeze(part, axis) for part in parts], axis)


def _count(op: Operation) -> int:
    type = op.results[0].type
    assert isinstance(type, Vector)
    return len(type.elements)


@lowers("split split_with_num")
def split(g: Lowering, op: Operation) -> list[Tensor]:
    x, axis = g[op.operands[0]], g.form(op).axis()
    dtypes = [x.dtype] * _count(op)
    if op.name == "pd_op.split_with_num":
        return g.several(
            "Split", dtypes, x, axis=axis, **{"num_outputs": len(dtypes)} if g.opset >= 18 else {}
        )
    given = g.extents(op.operands[1])
    sizes: list[Extent] = []
    for size in given:
        rest = g.size(x, axis) - sum(given) - 1  # for a -1, which the sum includes
        sizes.append(
            g.where(size < 0, rest, size) if isinstance(size, Tensor) else rest if size < 0 else size
        )
    if g.opset >= 13:
        return g.several("Split", dtypes, x, sizes, axis=axis)
    if all(isinstance(size, int) for size in sizes):
        return g.several("Split", dtypes, x, axis=axis, split=sizes)
    return [g.slice(x, axis, sum(sizes[:at]), sum(sizes[: at + 1])) for at in range(len(sizes))]


@lowers("unbind unstack")
def unbind(g: Lowering, op: Operation) -> list[Tensor]:
    return [g.gather(g[op.operands[0]], at, g.form(op).axis()) for at in range(_count(op))]


@lowers("expand")
def expand(g: Lowering, op: Operation) -> Tensor:
    """A -1 keeps a dim, as a 1 does in ONNX."""
    x, dims = g[op.operands[0]], g.static_dims(op.results[0])
    shape = g.listed(dims) if -1 not in dims else g.extent_list(op.operands[1])
    if -1 not in dims and dims == [*(x.dims or ())]:
        return x
    return g("Expand", x, g("Abs", shape) if shape.numbers is None else [*map(abs, shape.numbers)])


@lowers("tile")
def tile(g: Lowering, op: Operation) -> Tensor:
    x, times, rank = g[op.operands[0]], g.extents(op.operands[1]), len(dims_of(op.results[0]))
    x = g.unsqueeze(x, *range(rank - len(x.dims or ())))
    return g("Tile", x, [*[1] * (rank - len(times)), *times]) if rank else x


@lowers("meshgrid")
def meshgrid(g: Lowering, op: Operation) -> list[Tensor]:
    lines = [g.reshape(part, [-1]) for part in g.operands(op)]
    shape, axes = g.listed([g.size(line, 0) for line in lines]), range(len(lines))
    return [g("Expand", g.unsqueeze(lines[at], *(axis for axis in axes if axis != at)), shape) for at in axes]


@lowers("flip")
def flip(g: Lowering, op: Operation) -> Tensor:
    x, axes = g[op.operands[0]], [*op.plain("axis")]
    return (
        g("Slice", x, [-1] * len(axes), [-END] * len(axes), axes, [-1] * len(axes)) if x.dims and axes else x
    )


@lowers("roll")
def roll(g: Lowering, op: Operation) -> Tensor:
    x = whole = g[op.operands[0]]
    for axis, shift in zip(op.plain("axis"), g.extents(op.operands[1]), strict=True):
        cut = (0 - shift) % g.size(whole, axis)
        x = g.concat([g.slice(x, axis, cut), g.slice(x, axis, 0, cut)], axis)
    return x


@lowers("pad")
def pad(g: Lowering, op: Operation) -> Tensor:
    x, amounts = g[op.operands[0]], op.plain("paddings")
    return g("Pad", x, [*amounts[::2], *amounts[1::2]], g.scalar(op.operands[1], x.dtype))


@lowers("pad3d")
def pad_volume(g: Lowering, op: Operation) -> Tensor:
    """Exports pad an image as a volume of depth 1, which tools for NPUs do not take."""
    x, given = g[op.operands[0]], g.extents(op.operands[1])
    pairs = [(0, 0), (0, 0), *zip(given[4::-2], given[5::-2], strict=True)]
    source, added = g.unsqueezed.get(x, (x, []))
    if any(pairs[axis] != (0, 0) for axis in added):
        source, added = x, []
    amounts = [pair[end] for end in (0, 1) for axis, pair in enumerate(pairs) if axis not in added]
    out = g("Pad", source, amounts, op.plain("pad_value"), mode=_PADDING_MODES[op.plain("mode")])
    dims = [dim for axis, dim in enumerate(g.static_dims(op.results[0])) if axis not in added]
    return g.unsqueeze(g.shaped(out, dims), *added)


@lowers("pixel_shuffle")
def shuffle(g: Lowering, op: Operation) -> Tensor:
    return g("DepthToSpace", g[op.operands[0]], blocksize=op.plain("upscale_factor"), mode="CRD")
