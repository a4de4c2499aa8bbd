import math

import paddle


def loosened(r, ints):
    """The list, or one whose elements are known only when the program runs."""
    if not ints:
        return ints
    mixed = [r.exact([], "int64") if r.flag() else n for n in ints]
    return r.pick(ints, ints, ints, mixed, r.exact([len(ints)], "int64"))


def loose_axis(r, axis):
    return r.exact([1], "int64") if r.random() < 0.2 else axis


def axes(r, rank, least=0):
    chosen = r.sample(range(rank), r.randint(min(least, rank), rank))
    return [axis - rank * r.flag() for axis in chosen]


def case_reshape(r):
    dims = r.dims()
    cut = r.randint(0, len(dims))
    shape = [r.pick(dim, 0) for dim in dims[:cut]] + [math.prod(dims[cut:])] + [1] * r.flag()
    if r.flag():
        shape[r.randrange(len(shape))] = -1
    paddle.reshape(r.tensor(dims), loosened(r, shape))


def case_transpose(r):
    x = r.tensor()
    paddle.transpose(x, axes(r, x.ndim, x.ndim))


def case_flatten(r):
    x = r.tensor()
    start, stop = sorted(r.randrange(max(x.ndim, 1)) for _ in range(2))
    paddle.flatten(x, start, stop - x.ndim * r.flag())


def case_squeeze(r):
    x = r.tensor([r.pick(1, dim) for dim in r.dims()])
    paddle.squeeze(x, loosened(r, axes(r, x.ndim)))


def case_unsqueeze(r):
    x = r.tensor()
    paddle.unsqueeze(x, loosened(r, [r.axis(x.ndim + 1 + i) for i in range(r.randint(1, 3))]))


def case_expand(r):
    dims = r.dims()
    x = r.tensor(r.broadcastable(dims))
    kept = [r.pick(dim, dim, -1) if i >= len(dims) - x.ndim else dim for i, dim in enumerate(dims)]
    paddle.expand(x, loosened(r, kept))


def case_expand_as(r):
    dims = r.dims()
    paddle.expand_as(r.tensor(r.broadcastable(dims)), r.tensor(dims))


def case_repeat_interleave(r):
    x = r.tensor(r.dims(1))
    axis = r.axis(x.ndim)
    paddle.repeat_interleave(x, r.dim(), r.pick(axis, None))
    paddle.repeat_interleave(x, r.exact([x.shape[axis]], "int64"), axis)


def case_flip_and_roll(r):
    x = r.tensor(r.dims(1))
    paddle.flip(x, axes(r, x.ndim, 1))
    paddle.roll(x, 2, r.pick(None, r.axis(x.ndim)))


def case_diagonal(r):
    x = r.tensor(r.dims(2))
    paddle.diagonal(x, r.randint(-3, 3), *axes(r, x.ndim, 2)[:2])


def case_diag_embed(r):
    x = r.tensor(r.dims(1))
    paddle.diag_embed(x, r.randint(-2, 2), *axes(r, x.ndim + 1, 2)[:2])


def case_concat(r):
    dims = r.dims(1)
    axis = r.randrange(len(dims))
    parts = [r.tensor([*dims[:axis], r.dim(), *dims[axis + 1 :]]) for _ in range(r.randint(1, 3))]
    paddle.concat(parts, loose_axis(r, axis - len(dims) * r.flag()))


def case_stack(r):
    dims = r.dims()
    paddle.stack([r.tensor(dims) for _ in range(r.randint(1, 3))], r.axis(len(dims) + 1))


def case_unbind(r):
    x = r.tensor(r.dims(1))
    paddle.unbind(x, r.axis(x.ndim))


def case_unstack(r):
    dims = r.dims(1)
    axis = r.axis(len(dims))
    paddle.unstack(r.tensor(dims), axis, dims[axis])


def case_split(r):
    dims, sections = r.dims(1), r.dims(1, 3)
    axis = r.axis(len(dims))
    dims[axis] = sum(sections)
    sections[0] = r.pick(sections[0], -1)
    paddle.split(r.tensor(dims), loosened(r, sections), axis)


def case_split_evenly(r):
    dims, parts = r.dims(1), r.randint(1, 3)
    axis = r.axis(len(dims))
    dims[axis] *= parts
    paddle.split(r.tensor(dims), parts, axis)


def case_broadcast_tensors(r):
    dims = r.dims()
    paddle.broadcast_tensors([r.tensor(r.broadcastable(dims)) for _ in range(3)])


def bounds(r, count):
    return loosened(r, [r.pick(r.randint(-8, 8), r.randint(0, 3), 2**31 - 1) for _ in range(count)])


def case_slice(r):
    x = r.tensor(r.dims(1))
    chosen = axes(r, x.ndim, 1)
    paddle.slice(x, chosen, bounds(r, len(chosen)), bounds(r, len(chosen)))


def case_strided_slice(r):
    x = r.tensor(r.dims(1))
    strides = loosened(r, [r.pick(1, 2, 3, -1, -2)])
    paddle.strided_slice(x, [r.randrange(x.ndim)], bounds(r, 1), bounds(r, 1), strides)


def case_crop(r):
    sizes = r.dims(1)
    offsets = [r.randint(0, 2) for _ in sizes]
    x = r.tensor([size + offset + r.flag() for size, offset in zip(sizes, offsets, strict=True)])
    paddle.crop(x, loosened(r, sizes), loosened(r, offsets))


def case_sequence_mask(r):
    paddle.nn.functional.sequence_mask(r.tensor(r.dims(1), "int64"), r.pick(None, r.dim()), "float32")


def case_gather_tree(r):
    dims = r.dims(3, 3)
    paddle.nn.functional.gather_tree(r.tensor(dims, "int64"), r.tensor(dims, "int64"))


def subscript(r, rank):
    def item():
        n = r.exact([], "int64")
        picked = r.exact([2], "int64")
        return r.pick(
            0,
            -1,
            None,
            n,
            picked,
            slice(None),
            slice(1, None),
            slice(n),
            slice(0, -1, 2),
            slice(None, None, -1),
        )

    return (...,) * r.flag() + tuple(item() for _ in range(r.randint(1, rank)))


def case_getitem(r):
    x = r.tensor(r.dims(1))
    x[subscript(r, x.ndim)]


def case_setitem(r):
    x = r.tensor(r.dims(1))
    paddle.static.setitem(x, subscript(r, x.ndim), r.pick(1.0, r.exact([])))


def case_gather(r):
    x = r.tensor(r.dims(1))
    index = r.tensor(r.pick([], [r.dim()], [r.dim(), 1]), "int64")
    paddle.gather(x, index, loose_axis(r, r.axis(x.ndim)))


def case_gather_nd(r):
    x = r.tensor(r.dims(1))
    paddle.gather_nd(x, r.tensor([*r.dims(0, 2), r.randint(1, x.ndim)], "int64"))


def case_index_select(r):
    x = r.tensor(r.dims(1))
    paddle.index_select(x, r.tensor([r.dim()], "int64"), r.axis(x.ndim))


def case_index_sample(r):
    rows = r.dim()
    paddle.index_sample(r.tensor([rows, r.dim()]), r.tensor([rows, r.dim()], "int64"))


def case_take_along_axis(r):
    dims = r.dims(1)
    paddle.take_along_axis(r.tensor(dims), r.tensor([*dims[:-1], r.dim()], "int64"), -1, r.flag())


def case_put_along_axis(r):
    dims = r.dims(1)
    paddle.put_along_axis(r.tensor(dims), r.tensor(dims, "int64"), r.tensor(dims), 0, broadcast=False)


def case_set_slice(r):
    dims = r.dims(2)
    x, row = r.tensor(dims), r.tensor(r.broadcastable(dims[1:]))
    paddle.static.setitem(x, r.pick(0, slice(1, None), slice(None, None, 2)), row)


def case_index_elementwise_get(r):
    rows, columns, picked = r.dim(), r.dim(), r.dim()
    x, index = r.tensor([rows, columns]), r.tensor([picked], "int64")
    paddle._C_ops.index_elementwise_get(
        x, [index], [picked, columns], [0, 1], [rows], [4 * columns], 0, True, False
    )


def case_masked(r):
    dims = r.dims()
    x, mask = r.tensor(dims), r.tensor(r.broadcastable(dims), "bool")
    paddle.masked_select(x, mask)
    paddle.masked_fill(x, mask, 1.0)


def case_masked_fill_op(r):
    dims = r.dims()
    paddle._C_ops.masked_fill(r.tensor(r.broadcastable(dims)), r.tensor(dims, "bool"), r.exact([]))


def case_scatter(r):
    dims, count = r.dims(1), r.dim()
    x, index, updates = r.tensor(dims), r.tensor([count], "int64"), r.tensor([count, *dims[1:]])
    paddle.scatter(x, index, updates)
    paddle.index_add(x, index, 0, updates)
    paddle.index_put(x, (index,), updates)
    paddle.scatter_nd_add(x, index.unsqueeze(1), updates)


def case_fill_diagonal(r):
    side = r.dim()
    x = r.tensor([side, side])
    paddle._C_ops.fill_diagonal(x, 1.0, 0, False)
    paddle._C_ops.fill_diagonal_tensor(x, r.tensor([side]), 0, 0, 1)


CASES = {
    "tile": lambda r: paddle.tile(r.tensor(), loosened(r, r.dims(1))),
    "triangle": lambda r: paddle.tril(paddle.triu(r.tensor(r.dims(2)))),
    "diag": lambda r: paddle.diag(r.tensor(r.dims(1, 2)), r.randint(-3, 3)),
    "meshgrid": lambda r: paddle.meshgrid([r.tensor(r.dims(0, 1)) for _ in range(r.randint(1, 3))]),
}
