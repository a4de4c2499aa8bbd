"""Ops that resize, pad or rearrange an image."""

import numpy as np

from tests.targets.building import case
from tests.targets.cases.layers import image, layout, some

RANKS = {"linear_interp": 1, "trilinear_interp": 3}


@case("nearest_interp bilinear_interp", draws=7)
@case("bicubic_interp linear_interp trilinear_interp", draws=3)
def interpolation(b):
    rank = RANKS.get(b.name, 2)
    form = b.pick("whole", "sizes", "list", "fraction", "tensor", "last", "scale tensor")
    x, operands = image(b, rank, 2, form == "last"), [None, None, None]
    sizes = some(b, rank, 1, 3, 4, 9, 16, 21)
    attributes = {"out_d": -1, "out_h": -1, "out_w": -1}
    if form in ("whole", "last"):
        attributes["scale"] = some(b, rank, 2.0, 3.0)
    elif form == "fraction":
        attributes["scale"] = some(b, rank, 0.5, 0.75, 1.0, 1.5)
    elif form == "sizes":
        attributes |= zip(list(attributes)[-rank:], sizes, strict=True)
    elif form == "list":
        operands[1] = [b.input(np.array([max(size, 2)]), dynamic=()) for size in sizes]
    elif form == "tensor":
        operands[0] = b.input(np.maximum(sizes, 2).astype("int32"), dynamic=())
    else:
        operands[2] = b.input(np.array(some(b, rank, 1.5, 2), "float32"), dynamic=())
    return b.op(
        b.name,
        x,
        *operands,
        interp_method=b.name.removesuffix("_interp"),
        data_format=layout(2, form == "last"),
        align_corners=b.draw.random() < 0.3,
        align_mode=b.draw.randint(0, 1),
        **attributes,
    )


@case("nearest_interp", draws=2)
def rounding(b):
    """At these sizes a place is whole, and float32 puts it just below or above."""
    old, new = b.pick(([14, 26], [46, 22]), ([2, 62], [82, 14]), ([6, 28], [74, 46]), ([20, 39], [122, 33]))
    x = b.input([1, 1, *old], dynamic=(2, 3))
    sizes = [b.input(np.array([size]), dynamic=()) for size in new] if b.number % 2 else None
    attributes = {"out_h": new[0], "out_w": new[1], "interp_method": "nearest", "align_corners": False}
    return b.op(b.name, x, None, sizes, None, **attributes)


@case("nearest_interp bilinear_interp", draws=8)
@case("bicubic_interp", draws=2)
def uneven_scales(b):
    """A side times its scale is not whole, and may be 1 or stay as it is."""
    sides, scale = b.pick(
        ([9, 11], [0.5, 0.5]), ([3, 3], [1.25, 1.25]), ([3, 7], [0.5, 1.5]), ([9, 11], [0.3, 0.3])
    )
    x = b.input([2, 3, *sides], dynamic=(0, 2, 3) if b.number < 3 else (0,))
    modes = {"align_corners": b.number in (3, 6), "align_mode": int(b.number == 4)}
    return b.op(
        b.name, x, None, None, None, scale=scale, interp_method=b.name.removesuffix("_interp"), **modes
    )


@case("nearest_interp bilinear_interp bicubic_interp linear_interp trilinear_interp", draws=4)
def one_pixel(b):
    rank = RANKS.get(b.name, 2)
    sizes = b.pick([1, 6, 3], [1, 6, 3], [1, 1, 1])[:rank]
    x, listed, attributes = b.input([2, 3, *some(b, rank, 4, 7)], dynamic=(0, 2)), None, {}
    if b.number % 2:
        listed = [b.input(np.array([size]), dynamic=()) for size in sizes]
    else:
        attributes = dict(zip(["out_d", "out_h", "out_w"][-rank:], sizes, strict=True))
    attributes |= {
        "interp_method": b.name.removesuffix("_interp"),
        "align_corners": b.number == 3,
        "align_mode": 0,
    }
    return b.op(b.name, x, None, listed, None, **attributes)


@case("bilinear_interp bicubic_interp linear_interp trilinear_interp", draws=3)
def scaled_to_few_pixels(b):
    rank = RANKS.get(b.name, 2)
    side, scale = b.pick((2, 0.5), ((3, 9), 0.5), ((90, 10), 0.7))
    x = b.tensor([1, 2, side, *[4] * (rank - 1)], b.array)
    given = {"interp_method": b.name.removesuffix("_interp"), "align_corners": False, "align_mode": 0}
    return b.op(b.name, x, None, None, None, scale=[scale] * rank, data_format="NCHW", **given)


@case("affine_grid", draws=3)
def affine_grid(b):
    image = b.input([2, 3, *some(b, 2, 2, 5, 8)], dynamic=(0, 2, 3))
    shape = b.pick([2, 3, 4, 7], b.op("shape64", image), [2, 3, 1, 5])
    grid = b.op(b.name, b.input([2, 2, 3], low=-1, high=1), shape, align_corners=b.number == 1)
    return grid, b.op("grid_sample", image, grid, mode="bilinear", padding_mode="zeros")


@case("grid_sample", draws=4)
def grid_sample(b):
    rank = 3 if b.number % 7 == 6 else 2
    grid = b.array([2, *b.shape(rank), rank], low=-1.6, high=1.6)
    grid[0] = np.round(grid[0] * 4) / 4  # halfway between pixels, too
    return b.op(
        b.name,
        b.input([2, 3, *some(b, rank, 4, 5, 8)]),
        b.input(grid),
        mode=b.pick("bilinear", "bilinear", "bilinear", "nearest"),
        padding_mode=b.pick("zeros", "border", "reflection"),
        align_corners=b.draw.random() < 0.5,
    )


@case("pad3d", draws=5)
def pad3d(b):
    is_last, amounts = b.number % 3 == 2, [b.draw.randint(0, 3) for _ in range(6)]
    return b.op(
        b.name,
        image(b, 3, 2, is_last),
        b.input(np.array(amounts, "int32"), dynamic=()) if b.number % 5 == 4 else amounts,
        mode=b.pick("constant", "reflect", "replicate", "circular"),
        pad_value=b.draw.choice([0.0, -1.5]),
        data_format=layout(3, is_last),
    )


@case("pad", draws=3)
def pad(b):
    shape, kept = b.shape(b.pick(4, 2, 3, 5, 1)), b.pick(2, 0, 1)
    amounts = [b.draw.randint(0, 2) * (axis >= kept) for axis in range(len(shape)) for _ in range(2)]
    return b.op(b.name, b.input(shape), b.draw.choice([0.0, -1.5]), paddings=amounts)


@case("pixel_shuffle pixel_unshuffle channel_shuffle", draws=2)
def shuffle(b):
    is_last = b.pick(False, True)
    name = {"pixel_shuffle": "upscale_factor", "pixel_unshuffle": "downscale_factor"}.get(b.name, "groups")
    x = b.input([2, 6, 12, 36] if is_last else [2, 36, 6, 12], dynamic=(0, 2, 1 if is_last else 3))
    return b.op(b.name, x, data_format=layout(2, is_last), **{name: b.draw.choice([2, 3])})


@case("unfold", draws=2)
def unfold(b):
    return b.op(
        b.name,
        image(b, 2, 2),
        kernel_sizes=some(b, 2, 1, 2, 3),
        strides=some(b, 2, 1, 2),
        paddings=some(b, 4, 0, 1, 2),
        dilations=some(b, 2, 1, 2),
    )
