"""Convolutions, pools, norms and products, alone and in the chains that readers fuse."""

from tests.targets.building import case


def image(b, rank, channels, is_last=False, dtype="float32"):
    """Its sizes are dynamic every other time."""
    sizes = [b.draw.randint(7, 13 if rank < 3 else 8) for _ in range(rank)]
    shape = [2, *sizes, channels] if is_last else [2, channels, *sizes]
    spatial = range(2 - is_last, 2 - is_last + rank) if b.draw.random() < 0.5 else ()
    return b.input(shape, dtype, dynamic=(0, *spatial))


def layout(rank, is_last):
    return f"N{'DHW'[-max(rank, 2) :]}C" if is_last else f"NC{'DHW'[-max(rank, 2) :]}"


def some(b, count, *choices):
    """All alike half of the time, since readers have kernels of their own for that."""
    drawn = [b.draw.choice(choices) for _ in range(count)]
    return drawn[:1] * count if b.draw.random() < 0.5 else drawn


def _convolved(b):
    rank, is_transposed = 3 if "3d" in b.name else 2, "transpose" in b.name
    form = b.pick("plain", "SAME", "last", "uneven", "VALID", "sized")
    groups = b.draw.choice([3, 8] if "depthwise" in b.name else [1, 1, 2])
    ins, outs = (1, b.draw.choice([1, 1, 2])) if "depthwise" in b.name else some(b, 2, 1, 3, 8)
    kernel, strides = some(b, rank, 1, 2, 3, 3, 5), some(b, rank, 1, 2, 2, 3)
    attributes = {
        "strides": strides,
        "paddings": some(b, rank * (1 + (form == "uneven")), 0, 1, 2),
        "dilations": [1 if size > 3 else d for size, d in zip(kernel, some(b, rank, 1, 1, 2), strict=True)],
        "groups": groups,
        "padding_algorithm": form if form.isupper() else "EXPLICIT",
        "data_format": layout(2 if is_transposed else rank, form == "last"),
    }
    x = image(b, rank, groups * ins, form == "last")
    filter = b.parameter([groups * ins, outs, *kernel] if is_transposed else [groups * outs, ins, *kernel])
    if not is_transposed:
        return b.op(b.name, x, filter, **attributes)
    more, sizes = [b.draw.randrange(stride) for stride in strides], []
    if form == "sized":
        parts = (
            b.feed["x_0"].shape[2:],
            strides,
            attributes["paddings"],
            attributes["dilations"],
            kernel,
            more,
        )
        sizes = [(n - 1) * s - 2 * p + d * (k - 1) + 1 + m for n, s, p, d, k, m in zip(*parts, strict=True)]
    elif not form.isupper():
        attributes["output_padding"] = more
    if rank == 3:
        return b.op(b.name, x, filter, output_size=sizes, **attributes)
    return b.op(b.name, x, filter, sizes, **attributes)


@case("conv2d depthwise_conv2d", draws=4)
def convolution(b):
    return _convolved(b)


@case("conv2d_transpose", draws=6)
def transposed(b):
    return _convolved(b)


@case("conv3d conv3d_transpose depthwise_conv2d_transpose", draws=2)
def rarer_convolution(b):
    return _convolved(b)


def _pooled(b, x, kernel, **given):
    rank = len(kernel)
    attributes = {
        "strides": [1] * rank,
        "paddings": [0] * rank,
        "ceil_mode": False,
        "exclusive": b.draw.random() < 0.5,
        "pooling_type": b.draw.choice(["max", "avg"]),
        "global_pooling": False,
        "adaptive": False,
        "padding_algorithm": "EXPLICIT",
    } | given
    if rank == 3:
        return b.op(b.name, x, kernel_size=kernel, **attributes)
    return b.op(b.name, x, kernel, **attributes)


@case("pool2d", draws=6)
@case("pool3d", draws=2)
def windows(b):
    rank, form = int(b.name[4]), b.pick("plain", "ceil", "SAME", "last", "uneven", "VALID")
    kernel = some(b, rank, 2, 3, 5)
    return _pooled(
        b,
        image(b, rank, 3, form == "last"),
        kernel,
        strides=some(b, rank, 1, 2, 3),
        paddings=[b.draw.randint(0, size // 2) for size in kernel for _ in range(1 + (form == "uneven"))],
        ceil_mode=form == "ceil" or b.draw.random() < 0.3,
        padding_algorithm=form if form.isupper() else "EXPLICIT",
        data_format=layout(rank, form == "last"),
    )


@case("pool2d", draws=5)
def overhang(b):
    """Rounding up adds a window that reaches past the padding, or even starts there."""
    size, stride, padding = b.pick((3, 2, 1), (2, 2, 1), (2, 3, 0), (3, 3, 1), (3, 2, 0))
    window = {"strides": [stride] * 2, "paddings": [padding] * 2, "ceil_mode": True, "data_format": "NCHW"}
    kind = {"pooling_type": b.pick("avg", "max", "avg", "avg"), "exclusive": b.number % 4 > 0}
    return _pooled(b, b.input([1, 2, 5, 6], dynamic=(2, 3) * (b.number % 2)), [size] * 2, **window, **kind)


@case("pool2d", draws=5)
@case("pool3d", draws=2)
def adaptive(b):
    rank, form = int(b.name[4]), b.pick("any", "row", "one", "last", "global")
    sizes = {"one": [1] * rank, "row": [1, 4, 2][:rank]}.get(form) or some(b, rank, 1, 2, 3, 4, 7)
    given = {"global_pooling": True} if form == "global" else {"adaptive": True, "pooling_type": "avg"}
    return _pooled(
        b, image(b, rank, 3, form == "last"), sizes, data_format=layout(rank, form == "last"), **given
    )


@case("pool2d", draws=2)
def as_a_pyramid(b):
    x = b.input([2, 3, 7, 5], dynamic=b.pick((0, 2, 3), ()))
    given = {"adaptive": True, "pooling_type": "avg", "data_format": "NCHW"}
    return [_pooled(b, x, sizes, **given) for sizes in ([2, 2], [3, 6], [1, 3], [7, 1])]


@case("max_pool2d_with_index max_pool3d_with_index", draws=3)
def with_index(b):
    rank, form = int(b.name[8]), b.pick("indices", "adaptive", "values")
    kernel = some(b, rank, 1, 2, 3)
    attributes = {"adaptive": True, "strides": [1] * rank, "paddings": [0] * rank}
    if form != "adaptive":
        attributes = {"strides": some(b, rank, 1, 2), "paddings": [b.draw.randint(0, k // 2) for k in kernel]}
    results = b.results(b.name, image(b, rank, 3), kernel_size=kernel, **attributes)
    return list(results[: 2 if form == "indices" else 1])


def _batch_normed(b, name, x, channels, is_last=False, is_affine=True):
    mean, variance = b.parameter([channels]), b.parameter([channels], low=0.5)
    affine = [b.parameter([channels]) if is_affine else None for _ in range(2)]
    return b.op(
        name,
        x,
        mean,
        variance,
        *affine,
        types=[(x.dtype, x.shape), *[("float32", [channels])] * 4, ("uint8", [-1])],
        is_test=True,
        momentum=0.9,
        epsilon=b.draw.choice([1e-5, 9e-4]),
        data_format=layout(2, is_last),
        use_global_stats=b.draw.random() < 0.5,
        trainable_statistics=False,
    )


@case("batch_norm_", draws=5)
@case("batch_norm", draws=1)
def batch_norm(b):
    rank, is_last = b.pick(2, 0, 1, 3, 2), b.number % 3 == 2
    return _batch_normed(b, b.name, image(b, rank, 4, is_last), 4, is_last, is_affine=b.number % 7 != 4)


def _affine(b, size):
    return [
        b.parameter([size]) if given else None for given in b.pick((1, 1), (0, 0), (1, 1), (1, 0), (0, 1))
    ]


@case("layer_norm", draws=4)
def layer_norm(b):
    shape = b.shape(b.draw.randint(2, 4))
    axis = b.draw.randint(1, len(shape) - 1)
    x = b.input(shape)
    size = b.feed["x_0"][(0,) * axis].size
    return b.op(b.name, x, *_affine(b, size), begin_norm_axis=axis, epsilon=b.draw.choice([1e-5, 9e-4]))


@case("group_norm instance_norm", draws=4)
def group_norm(b):
    is_last, attributes = b.name == "group_norm" and b.number % 4 == 2, {}
    if b.name == "group_norm":
        attributes = {"groups": b.draw.choice([1, 2, 6]), "data_format": layout(2, is_last)}
    x = image(b, b.pick(2, 1, 2, 3, 2, 1, 3), 6, is_last)
    return b.op(b.name, x, *_affine(b, 6), epsilon=b.draw.choice([1e-5, 9e-4]), **attributes)


@case("softmax log_softmax", draws=2)
def softmax(b):
    shape, bound = b.shape(), b.pick(2, 100)
    axis = b.draw.randrange(-len(shape), len(shape))
    return b.op(b.name, b.input(shape, low=-bound, high=bound), axis=axis)


@case("dropout", draws=2)
def dropout(b):
    mode = b.pick("downgrade_in_infer", "upscale_in_train")
    return b.op(b.name, b.input(b.shape()), None, b.draw.choice([0.1, 0.5]), is_test=True, mode=mode)


@case("embedding", draws=3)
def embedding(b):
    ids = b.input([*b.shape(b.draw.randint(1, 2)), b.draw.choice([1, 4])], b.pick("int64", "int32"), 0, 4)
    return b.op(b.name, ids, b.parameter([4, 3]), padding_idx=b.pick(-1, 0, 2))


@case("matmul", draws=7)
def matmul(b):
    batches = b.pick(
        ([2], []), ([2, 3], [2, 3]), ([], []), ([], [3]), ([2, 1], [3]), (None, [2]), ([2], None)
    )
    flips = [batch is not None and b.draw.random() < 0.4 for batch in batches]
    x, y = (
        [4] if batch is None else batch + matrix[:: -1 if flip else 1]
        for batch, matrix, flip in zip(batches, ([5, 4], [4, 3]), flips, strict=True)
    )
    y = b.draw.choice([b.input, b.parameter])(y)
    return b.op(b.name, b.input(x), y, transpose_x=flips[0], transpose_y=flips[1])


@case("bmm mv dot addmm", draws=1)
@case("linear_v2", draws=2)
def product(b):
    m, k, n = b.shape(3)
    shapes, attributes = {
        "bmm": ([[2, m, k], [2, k, n]], {}),
        "mv": ([[m, k], [k]], {}),
        "dot": ([[m, k], [m, k]], {}),
        "addmm": ([[m, n], [m, k], [k, n]], {"alpha": 0.5, "beta": -2.0}),
        "linear_v2": ([[2, m, k], b.pick([k, n], [n, k]), [n]], {"transpose_weight": b.pick(False, True)}),
    }[b.name]
    if b.name == "linear_v2":
        attributes["types"] = [("float32", [-1, m, n])]
    return b.op(b.name, b.input(shapes[0]), *map(b.parameter, shapes[1:]), **attributes)


@case("conv2d", draws=6)
def convolution_chain(b):
    """All sizes are alike, so that a reader can mistake any parameter for a bias."""
    form = b.pick("bias", "row", "shared", "whole", "number", "computed", "none")
    name = b.draw.choice(["conv2d", "conv2d", "depthwise_conv2d", "conv2d_transpose"])
    groups, size = 4 if "depthwise" in name else 1, b.draw.choice([1, 3])
    shape = [4, 4 // groups, size, size]
    filter = b.input(shape, dynamic=()) if form == "computed" else b.parameter(shape)
    bias = b.parameter({"whole": [1, 4, 4, 4], "number": [1]}.get(form, [4]))
    has_norm, has_relu = form == "shared" or b.draw.random() < 0.5, b.draw.random() < 0.5
    has_bias = form != "none" and (form != "shared" or b.draw.random() < 0.5)
    x = b.input([2, 4, 4, 4])
    for _ in range(1 + (form == "shared")):
        x = b.op(name, x, filter, *[[]] * ("transpose" in name), groups=groups, paddings=[size // 2] * 2)
        if has_bias:
            is_per_channel = form in ("bias", "shared", "computed")
            x = b.op("add", x, b.op("reshape", bias, [1, -1, 1, 1]) if is_per_channel else bias)
        x = _batch_normed(b, "batch_norm_", x, 4) if has_norm else x
        x = b.op("relu", x) if has_relu else x
    return x


@case("matmul", draws=5)
def product_chain(b):
    x = b.input([4] * b.draw.randint(2, 4))
    weight = b.draw.choice([b.parameter, b.parameter, b.input])(b.draw.choice([[4, 4], [4, 4], [4, 4, 4]]))
    x = b.op(b.name, x, weight, transpose_y=b.draw.random() < 0.3)
    x = b.op("add", x, b.parameter(b.pick([4], [4, 1], [1], [4, 4], [1, 4], [1, 1, 4])))
    return b.op("relu", x) if b.draw.random() < 0.5 else x


@case("einsum", draws=10)
def equation(b):
    equation = b.pick(
        "bnc,bc->bn", "bhqd,bhkd->bhqk", "bchw,nc->bnhw", "ijk,jkl->li", "bi,j->bij",
        "bmchw,bnmc->bmhwn", "ijk->ki", "ij,kj->k", "bij,bij->b", "i,ij->j",
    )  # fmt: skip
    sizes = {label: b.draw.randint(2, 5) for label in sorted({*equation} - {*",->"})}
    terms = equation.partition("->")[0].split(",")
    tensors = [b.input([sizes[label] for label in term], dynamic=(0,) * (term[0] == "b")) for term in terms]
    return b.op("einsum", tensors, equation=equation)


@case("full_batch_size_like", draws=1)
def number_over_a_tensor(b):
    x = b.input([3, 4], low=1)
    like = {"shape": [-1, 4], "dtype": "float32", "input_dim_idx": 0, "output_dim_idx": 0}
    return b.op("divide", b.op(b.name, x, value=2.5, types=[("float32", [-1, 4])], **like), x)


@case("softmax", draws=1)
def of_far_apart_pixels(b):
    x, volume = (b.input(shape, low=-200, high=200) for shape in ([2, 3, 4, 5], [2, 3, 2, 4, 2]))
    turned = b.op("softmax", b.op("transpose", x, perm=[0, 2, 3, 1]), axis=-1)
    return [
        b.op("softmax", x, axis=1),
        b.op("softmax", volume, axis=-3),
        b.op("transpose", turned, perm=[0, 3, 1, 2]),
    ]


@case("pool2d", draws=1)
def with_unequal_padding(b):
    x = b.input([1, 2, 7, 8], dynamic=(2, 3))
    average = {"pooling_type": "avg", "exclusive": False, "strides": [1, 2], "data_format": "NCHW"}
    return [
        _pooled(b, x, [4, 3], paddings=[0, 1, 1, 2], **average),
        _pooled(b, x, [4, 3], padding_algorithm="SAME", **average),
        _pooled(b, x, [3, 3], paddings=[1, 0], ceil_mode=True, **average | {"pooling_type": "max"}),
    ]
