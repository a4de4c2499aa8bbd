"""Ops that measure, reshape, repeat, join or split tensors."""

from collections.abc import Callable

from pirls.formats.form import Form
from pirls.formats.pdmodel.lowering import Lowering, lowers
from pirls.formats.pdmodel.sizes import as_attribute, as_tensors, reshaped, shape_of, sizes_of, with_rank
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation

_Lower = Callable[[Lowering, Form], None]


def _rearranges(names: str) -> Callable[[_Lower], None]:
    """Runtimes disagree on the axes of a tensor without dims. Its one element needs only a `reshape`."""

    def register(lower: _Lower) -> None:
        @lowers(names)
        def unless_single(lowering: Lowering, op: Operation) -> None:
            form = lowering.form(op)
            if form.result_dims and (form.dims or form.name in ("tile", "expand")):
                lower(lowering, form)
            else:
                out = lowering.variable(op.results[0])
                lowering.emit("reshape2", X=op.operands[0], Out=out, shape=[1] * len(out.dims))

    return register


def _emit(lowering: Lowering, form: Form, type: str, **parts: object) -> None:
    lowering.emit(type, **{"X": form.op.operands[0], "Out": form.op.results[0]} | parts)


@lowers("shape shape64")
def shape(lowering: Lowering, op: Operation) -> None:
    x, out = lowering.variable(op.operands[0]), lowering.variable(op.results[0])
    if out.dtype == "int32":
        lowering.emit("shape", Input=x, Out=out)
    else:
        lowering.emit("cast", X=shape_of(lowering, x), Out=out, in_dtype="int32", out_dtype=out.dtype)


@_rearranges("reshape")
def reshape(lowering: Lowering, form: Form) -> None:
    sizes = sizes_of(lowering, form.op.operands[1])
    shape = as_attribute(sizes)
    # A lone computed size follows from the number of elements, unless a copied size may be 0.
    is_implied = shape.count(-1) == 1 and 0 not in shape
    _emit(
        lowering, form, "reshape2", ShapeTensor=[] if is_implied else as_tensors(lowering, sizes), shape=shape
    )


@_rearranges("flatten")
def flatten(lowering: Lowering, form: Form) -> None:
    axes = {name: form.axis(name) for name in ("start_axis", "stop_axis")}
    _emit(lowering, form, "flatten_contiguous_range", **axes)


@_rearranges("squeeze")
def squeeze(lowering: Lowering, form: Form) -> None:
    """Paddle leaves an axis whose size is not 1, and other runtimes fail on it."""
    dims, asked = form.dims, form.reduced_axes()
    axes = [axis for axis in asked if dims[axis] == 1]
    if len(dims) - len(axes) != len(form.result_dims):
        axes = [axis for axis in asked if dims[axis] in (1, -1)]
    elif any(dims[axis] < 0 for axis in asked):
        axes = asked
    _emit(lowering, form, "squeeze2", axes=axes) if axes else _emit(lowering, form, "assign")


@_rearranges("unsqueeze")
def unsqueeze(lowering: Lowering, form: Form) -> None:
    """Other runtimes insert all axes at once. In rising order, that agrees with Paddle."""
    axes = form.inserted_axes()
    _emit(lowering, form, "unsqueeze2", axes=axes) if axes else _emit(lowering, form, "assign")


@_rearranges("transpose")
def transpose(lowering: Lowering, form: Form) -> None:
    _emit(lowering, form, "transpose2", axis=form.axes("perm"))


@_rearranges("flip")
def flip(lowering: Lowering, form: Form) -> None:
    _emit(lowering, form, "flip", axis=form.axes())


@_rearranges("roll")
def roll(lowering: Lowering, form: Form) -> None:
    _emit(lowering, form, "roll", shifts=form.integers("shifts"), axis=form.axes())


@_rearranges("tile")
def tile(lowering: Lowering, form: Form) -> None:
    times, rank = sizes_of(lowering, form.op.operands[1]), len(form.result_dims)
    times = [*[1] * (rank - len(times)), *times]
    x, computed = (
        with_rank(lowering, lowering.variable(form.op.operands[0]), rank),
        as_tensors(lowering, times),
    )
    _emit(lowering, form, "tile", X=x, repeat_times_tensor=computed, repeat_times=as_attribute(times))


@_rearranges("expand")
def expand(lowering: Lowering, form: Form) -> None:
    """A size of -1 stays as it is. Runtimes count that from different ends, so the ranks are made equal."""
    x = with_rank(lowering, lowering.variable(form.op.operands[0]), len(form.result_dims))
    sizes = sizes_of(lowering, form.op.operands[1])
    computed = as_tensors(lowering, sizes)
    _emit(lowering, form, "expand_v2", X=x, expand_shapes_tensor=computed, shape=as_attribute(sizes))


@lowers("concat")
def concat(lowering: Lowering, op: Operation) -> None:
    form = lowering.form(op)
    _emit(lowering, form, "concat", axis=form.integers("axis")[0] % max(len(form.result_dims), 1))


@lowers("stack")
def stack(lowering: Lowering, op: Operation) -> None:
    parts, rank = lowering.variables(op.operands[0]), len(dims_of(op.results[0]))
    if rank == 1:
        parts = [part if part.dims else reshaped(lowering, part, [1]) for part in parts]
        lowering.emit("concat", X=parts, Out=op.results[0], axis=0)
    else:
        lowering.emit("stack", X=parts, Y=op.results[0], axis=op.plain("axis") % rank)


@lowers("split split_with_num")
def split(lowering: Lowering, op: Operation) -> None:
    form = lowering.form(op)
    sections = sizes_of(lowering, op.operands[1]) if form.name == "split" else []
    computed = as_tensors(lowering, sections) if as_attribute(sections).count(-1) > 1 else []
    given = {"axis": form.axis(), "sections": as_attribute(sections), "num": 0 if sections else form["num"]}
    _emit(lowering, form, "split", SectionsTensorList=computed, **given)


@lowers("unbind unstack")
def unstack(lowering: Lowering, op: Operation) -> None:
    """The legacy `unstack` needs known dims in one runtime, and turns integers into floats in another."""
    x, pieces = lowering.variable(op.operands[0]), lowering.variables(op.results[0])
    axis = lowering.form(op).axis()
    dims = (*x.dims[:axis], 1, *x.dims[axis + 1 :])
    parts = [piece if len(piece.dims) == len(dims) else lowering.new(x.dtype, dims) for piece in pieces]
    lowering.emit("split", X=x, Out=parts, axis=axis, num=len(pieces))
    for part, piece in zip(parts, pieces, strict=True):
        if part is not piece:
            lowering.emit("squeeze2", X=part, Out=piece, axes=[axis])
