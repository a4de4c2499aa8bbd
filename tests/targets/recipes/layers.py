"""Convolutions, pools, norms, products and resizes."""

import numpy as np

from pirls.targets.legacy import CONVOLUTIONS, TRANSPOSED_CONVOLUTIONS
from tests.targets.cases.recurrent import GATES, layer
from tests.targets.claims import paddle_lacks
from tests.targets.drawing import recipe, require

paddle_lacks("layer_norm", "epsilon", lambda epsilon: epsilon > 0.0011)


def _image(b, channels, least, layout="NC"):
    """The dims of one that is often barely as large as `least` on each side."""
    sides = [b.dim([side + more for more in (0, 1, 2, 4, 7, 14)[: 9 - b.rank]]) for side in least]
    batch = b.dim([1, 2, 3], is_batch=True)
    return [batch, channels, *sides] if layout.startswith("NC") else [batch, *sides, channels]


def _layout(b, sides=2):
    first, last = f"NC{'DHW'[-sides:]}", f"N{'DHW'[-sides:]}C"
    return b.get("data_format", *[first] * 5, last)


def _window(b, sides):
    algorithm = b.get("padding_algorithm", *["EXPLICIT"] * 3)
    return {
        "strides": b.spread("strides", sides, 1, 1, 2, 3),
        "paddings": b.spread("paddings", sides * b.choose(1, 1, 2), 0, 1, 2),
        "padding_algorithm": algorithm,
    }


@recipe(f"{CONVOLUTIONS} {TRANSPOSED_CONVOLUTIONS}", [4], draws=16)
@recipe("conv3d conv3d_transpose", [5], draws=6)
def convolved(b):
    sides, is_transposed = b.rank - 2, "transpose" in b.name
    groups = b.get("groups", *((3, 8) if "depthwise" in b.name else (1, 1, 2)))
    ins, outs = (1, b.choose(1, 1, 2)) if "depthwise" in b.name else b.draw.choices([1, 3, 8], k=2)
    kernel = b.spread("", sides, 1, 2, 3, 3, 5 if sides == 2 else 1)
    given = _window(b, sides) | {"dilations": b.spread("dilations", sides, 1, 1, 1, 2), "groups": groups}
    given["data_format"] = _layout(b, 2 if is_transposed else sides)
    least = [step * (size - 1) + 1 for step, size in zip(given["dilations"], kernel, strict=True)]
    if is_transposed:
        least = [2 * max(given["paddings"]) + 1] * sides
        more = b.spread("output_padding", sides, 0, 0, 1)
        require(all(each < stride for each, stride in zip(more, given["strides"], strict=True)))
        given |= {"output_padding": more if any(more) or b.chance() else [], "output_size": []}
    x = b.mild(_image(b, groups * ins, least, given["data_format"]))
    filter = b.weights(
        [groups * ins, outs, *kernel] if is_transposed else [groups * outs, ins, *kernel], -0.3, 0.3
    )
    return given | {"x": x, "input": x, "filter": filter}


@recipe("pool2d max_pool2d_with_index", [4], draws=16)
@recipe("pool3d max_pool3d_with_index", [5], draws=6)
def pooled(b):
    sides, has_index = b.rank - 2, "index" in b.name
    given = _window(b, sides) | {"data_format": "NCHW" if has_index else _layout(b, sides)}
    given |= {
        flag: b.get(flag, *[False] * 2 * (flag in b.drawn) or [False])
        for flag in ("global_pooling", "adaptive")
    }
    given["paddings"] = given["paddings"][: sides if has_index else None]
    if "paddings" not in b.pinned and (given["adaptive"] or given["global_pooling"]):
        given["paddings"] = [0] * sides
    kernel = b.spread("kernel_size", sides, 1, 2, 3, 3)
    if "kernel_size" in b.pinned:
        given["paddings"] = [min(amount, min(kernel) - 1) for amount in given["paddings"]]
    kernel = [max(size, max(given["paddings"]) + 1) for size in kernel]  # or a window holds only padding
    dims = _image(b, b.choose(1, 3, 8), kernel, given["data_format"])
    return given | {"x": b.distinct(dims) if has_index else b.data(dims), "kernel_size": kernel}


def _affine(b, size):
    return {name: b.weights([size]) if b.has(name) else None for name in ("scale", "bias")}


@recipe("batch_norm batch_norm_", range(2, 6), draws=6)
def by_statistics(b):
    channels, layout = b.choose(1, 3, 8), _layout(b)
    x = b.mild(_image(b, channels, [1] * (b.rank - 2), layout), -9, 9)
    return _affine(b, channels) | {
        "x": x,
        "mean": b.parameter([channels], b.dtype),
        "variance": b.parameter([channels], b.dtype, 0.5),
        "types": [(x.dtype, x.shape), *[(x.dtype, [channels])] * 4, ("uint8", [-1])],
        "is_test": True,
        "momentum": 0.9,
        "data_format": layout,
        "use_global_stats": b.chance(),
        "trainable_statistics": False,
    }


@recipe("layer_norm", range(2, 7), draws=6)
def by_rows(b):
    axis = b.get("begin_norm_axis", b.rank - 1, b.draw.randint(1, b.rank - 1))
    row = [*b.draw.choices([1, 2, 3], k=b.rank - axis - 1), b.choose(5, 8, 19)]
    return _affine(b, int(np.prod(row))) | {"x": b.mild([*b.dims(axis), *row]), "begin_norm_axis": axis}


@recipe("group_norm instance_norm", range(3, 6), draws=6)
def by_groups(b):
    layout = _layout(b) if b.name == "group_norm" else "NCHW"
    x = b.mild(_image(b, 6, [1] * (b.rank - 3) + [5], layout))
    return _affine(b, 6) | {"x": x, "groups": b.get("groups", 1, 2, 6), "data_format": layout}


@recipe("matmul", range(1, 7), draws=14)
def product(b):
    ranks = b.rank, b.choose(2, 2, b.rank, b.draw.randint(1, 4))
    batch, inner = b.dims(max(*ranks, 2))[:-2], b.choose(1, 4, 19)
    matrices = [b.dim([1, 2, 5], b.rank == 2), inner], [inner, b.choose(1, 3, 8)]
    given = {}
    for name, rank, matrix in zip("xy", ranks, matrices, strict=True):
        given[f"transpose_{name}"] = is_turned = rank > 1 and b.get(f"transpose_{name}", False)
        outer = [b.choose(dim, dim, dim, 1) for dim in batch[len(batch) + 2 - rank :]]
        dims = [inner] if rank == 1 else outer + matrix[:: -1 if is_turned else 1]
        is_weight = name == "y" and all(isinstance(dim, int) for dim in dims)
        given[name] = b.weights(dims) if is_weight else b.mild(dims)
    return given


@recipe("embedding", range(2, 7))
def looked_up(b):
    ids = b.data(b.dims(b.rank - 1), b.choose("int64", "int32"), range(4))
    return {"x": ids, "weight": b.weights([4, b.choose(1, 3, 19)])}


@recipe("rnn rnn_", [3], draws=4)
def recurrent(b):
    directions, has_lengths = 1 + b.get("is_bidirec", False, True), b.has("sequence_length")
    outputs = layer(b, b.get("mode", *GATES), b.get("num_layers", 1, 2), directions, has_lengths, b.dtype)
    return outputs[: b.choose(1, None)]


@recipe("linear_interp", [3], draws=6)
@recipe("nearest_interp", [4, 5], draws=14)
@recipe("bilinear_interp bicubic_interp", [4], draws=14)
@recipe("trilinear_interp", [5], draws=6)
def resized(b):
    sides, layout = b.rank - 2, _layout(b)
    sizes, factors = (
        b.spread("", sides, 1, 3, 4, 9, 16),
        b.spread("scale", sides, 0.5, 1.0, 1.5, 2.0, 2.0, 3.0),
    )
    ways = {
        "scale": lambda: factors,
        "out_w": lambda: sizes[-1],
        "out_size": lambda: b.input(np.int32(sizes), dynamic=()),
        "size_tensor": lambda: [b.input(np.int64([size]), dynamic=()) for size in sizes],
        "scale_tensor": lambda: b.input(np.float32(factors), dynamic=()),
    }
    taken = [way for way in ways if way in ("scale", "out_w") or b.has(way)]
    way = b.choose(*[way for way in taken if {way, f"{way} is"} & b.pinned] or taken)
    given = {
        "scale": [],
        "out_d": -1,
        "out_h": -1,
        "out_w": -1,
        "interp_method": b.name.removesuffix("_interp"),
    }
    if way == "out_w":
        given |= zip(["out_d", "out_h", "out_w"][-sides:], sizes, strict=True)
    least = [int(np.ceil(1 / factor)) if "scale" in way else 1 for factor in factors]
    return given | {
        "x": b.mild(_image(b, b.choose(1, 3), least, layout)),
        "data_format": layout,
        way: ways[way](),
    }


@recipe("grid_sample", [4, 5], draws=6)
def sampled(b):
    dims = _image(b, b.choose(1, 3), [2] * (b.rank - 2))
    places = [*np.linspace(-1.5, 1.5, 13), *b.numbers.uniform(-1.2, 1.2, 20)]
    grid = b.choose(dims[2:], [b.dim([1, 2, 5]) for _ in dims[2:]])
    return {"x": b.mild(dims), "grid": b.data([dims[0], *grid, b.rank - 2], among=places)}


@recipe("pad3d", [5], draws=8)
def padded(b):
    amounts, layout = b.spread("paddings", 6, 0, 0, 1, 2), _layout(b, 3)
    least = [max(amounts[at : at + 2]) + 1 for at in (4, 2, 0)]
    given = {"paddings": amounts, "pad_value": float(b.get("pad_value", 0)), "data_format": layout}
    return given | {"x": b.data(_image(b, 2, least, layout))}


@recipe("pixel_shuffle pixel_unshuffle channel_shuffle", [4])
def shuffled(b):
    factor, layout = b.choose(1, 2, 3), _layout(b)
    dims = _image(b, factor * factor * b.choose(1, 2), [], layout)
    at = 2 if layout == "NCHW" else 1
    dims[at:at] = [b.dim([factor, 2 * factor, 3 * factor]) for _ in range(2)]
    factors = dict.fromkeys(("upscale_factor", "downscale_factor", "groups"), factor)
    return factors | {"x": b.data(dims), "data_format": layout}


@recipe("unfold", [4], draws=4)
def unfolded(b):
    given = {name: b.spread(name, 2, 1, 2) for name in ("kernel_sizes", "strides", "dilations")}
    least = [
        step * (size - 1) + 1 for step, size in zip(given["dilations"], given["kernel_sizes"], strict=True)
    ]
    return given | {"x": b.data(_image(b, 2, least)), "paddings": b.spread("paddings", 4, 0, 1, 2)}


@recipe("deformable_conv", [4], draws=6)
def deformed(b):
    given = {name: b.spread(name, 2, 1, 1, 2) for name in ("strides", "paddings", "dilations")}
    groups, offset_groups = b.get("groups", 1, 1, 2), b.get("deformable_groups", 1, 1, 2)
    windows = zip((7, 6), *given.values(), strict=True)
    sides = [
        (size + 2 * padding - 2 * dilation - 1) // stride + 1 for size, stride, padding, dilation in windows
    ]
    batch = b.dim([1, 2], is_batch=True)
    x = b.mild([batch, 4, 7, 6])
    return given | {
        "x": x,
        "offset": b.mild([batch, 18 * offset_groups, *sides]),
        "filter": b.parameter([6, 4 // groups, 3, 3], b.dtype),
        "mask": b.mild([batch, 9 * offset_groups, *sides], 0, 1) if b.has("mask") else None,
        "groups": groups,
        "deformable_groups": offset_groups,
        "im2col_step": 1,
        "types": [(b.dtype, [x.shape[0], 6, *sides])],
    }
