"""Ops that make, decode or pool boxes."""

from pirls.formats.onnx.graph import Tensor
from pirls.formats.onnx.lowering import Lowered, Lowering, lowers
from pirls.ir.operations import Operation


def corners(g: Lowering, boxes: Tensor) -> tuple[Tensor, Tensor]:
    return g.slice(boxes, -1, 0, 2), g.slice(boxes, -1, 2, 4)


def areas(g: Lowering, boxes: Tensor, pixel: int) -> Tensor:
    """`pixel` is 1 where both corners count. A box that is inside out has none."""
    first, last = corners(g, boxes)
    return g.along("ReduceProd", g.where(last < first, 0, last - first + pixel), [-1], keepdims=0)


def images_of(g: Lowering, rows: Tensor, counts: Tensor | None) -> Tensor:
    """For each row, the number of its image. `counts` says how many rows each image has."""
    if counts is None or g.size(counts, 0) == 1:
        return g.filled(0, "int64", [g.size(rows, 0)])
    ends = g("CumSum", g.cast(counts, "int64"), 0)
    has_ended = ~(g.unsqueeze(g.counted(g.size(rows, 0)), 1) < ends)
    return g.along("ReduceSum", g.cast(has_ended, "int64"), [1], keepdims=0)


def members(g: Lowering, images: Tensor, batch: Tensor | int) -> Tensor:
    """For each row and image, 1 if the row is that image's."""
    return g.cast(g.equal(g.unsqueeze(images, 1), g.counted(batch)), "int32")


def counts_of(g: Lowering, images: Tensor, batch: Tensor | int) -> Tensor:
    return g.along("ReduceSum", members(g, images, batch), [0], keepdims=0)


@lowers("roi_align")
def roi_align(g: Lowering, op: Operation) -> Tensor:
    x, boxes, counts = g.operands(op)
    places = "half_pixel" if op.plain("aligned") else "output_half_pixel"
    return g(
        "RoiAlign",
        x,
        boxes,
        images_of(g, boxes, counts),
        output_height=op.plain("pooled_height"),
        output_width=op.plain("pooled_width"),
        sampling_ratio=max(op.plain("sampling_ratio"), 0),
        spatial_scale=op.plain("spatial_scale"),
        **{"coordinate_transformation_mode": places} if g.opset >= 16 else {},
    )


@lowers("distribute_fpn_proposals")
def distribute(g: Lowering, op: Operation) -> Lowered:
    boxes, *counts = g.operands(op)
    lowest, highest = op.plain("min_level"), op.plain("max_level")
    share = g("Sqrt", areas(g, boxes, int(op.plain("pixel_offset")))) / op.plain("refer_scale") + 1e-6
    bounds = [2.0 ** (level - op.plain("refer_level")) for level in range(lowest + 1, highest + 1)]
    passed = g.cast(~(g.unsqueeze(share, 1) < g.constant(bounds, "float32")), "int64")
    levels, images = (
        g.along("ReduceSum", passed, [1], keepdims=0),
        images_of(g, boxes, next(iter(counts), None)),
    )
    chosen = [g.places(g.equal(levels, level)) for level in range(len(bounds) + 1)]
    _, restoring = g.top(g.concat(chosen, 0), g.size(boxes, 0), largest=False)
    return (
        [g.gather(boxes, each) for each in chosen],
        [counts_of(g, g.gather(images, each), g.size(counts[0], 0) if counts else 1) for each in chosen],
        g.cast(g.unsqueeze(restoring, 1), "int32"),
    )


@lowers("prior_box")
def prior_box(g: Lowering, op: Operation) -> Lowered:
    """Its tensors have the axes row, column, prior and coordinate."""
    (_, _, rows, columns), (_, _, height, width) = map(g.sizes, g.operands(op))
    image, cells = (
        g.cast(g.listed([*pair, *pair]), "float32") for pair in ((width, height), (columns, rows))
    )
    given, sizes = [op.plain("step_w"), op.plain("step_h")], g.form(op).prior_sizes()
    steps = g.constant(given * 2, "float32") if all(given) else image / cells
    across = g.reshape(g.counted(columns, "float32"), [-1, 1, 1]) * g.constant([1, 0] * 2, "float32")
    down = g.reshape(g.counted(rows, "float32"), [-1, 1, 1, 1]) * g.constant([0, 1] * 2, "float32")
    halves = g.constant(
        [sign * side / 2 for pair in sizes for sign in (-1, 1) for side in pair], "float32", [len(sizes), 4]
    )
    boxes = ((across + down + op.plain("offset")) * steps + halves) / image
    variances = g("Expand", g.constant(op.plain("variances"), "float32"), [rows, columns, len(sizes), 4])
    return g("Clip", boxes, 0, 1) if op.plain("clip") else boxes, variances


@lowers("box_coder")
def box_coder(g: Lowering, op: Operation) -> Tensor:
    priors, targets, pixel = g[op.operands[0]], g[op.operands[2]], int(not op.plain("box_normalized"))
    variances = (
        g[op.operands[1]] if op.operands[1] else g.constant(op.plain("variance") or [1] * 4, "float32")
    )
    is_decoding = op.plain("code_type") == "decode_center_size"
    if is_decoding and op.plain("axis"):
        priors, variances = g.unsqueeze(priors, -2), g.unsqueeze(variances, -2)
    first, last = corners(g, priors)
    size = last - first + pixel
    centre = first + size / 2
    if is_decoding:
        shift, growth = corners(g, targets * variances)
        centre, half = shift * size + centre, g("Exp", growth) * size / 2
        return g.concat([centre - half, centre + half - pixel], -1)
    first, last = corners(g, g.unsqueeze(targets, 1))
    growth = g("Log", g("Abs", (last - first + pixel) / size))
    return g.concat([((first + last) / 2 - centre) / size, growth], -1) / variances
