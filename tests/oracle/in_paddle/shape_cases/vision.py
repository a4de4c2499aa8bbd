from functools import partial

import paddle
from paddle import _C_ops as ops
from paddle.nn import functional as F
from paddle.vision import ops as detection

LAYOUTS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}


def numbers(r, count, low=1, high=3):
    return [r.randint(low, high) for _ in range(count)]


def nearly(r, size):
    """Sometimes wrong, to show that Paddle refuses whatever we call a conflict."""
    return size + (r.random() < 0.1)


def image(r, count=2, channels=None, layout=None):
    layout = layout or r.choice(LAYOUTS[count])
    channels = r.dim() if channels is None else channels
    space = [r.dim(3, 20) for _ in range(count)]
    dims = [r.dim(), *space, channels] if layout[-1] == "C" else [r.dim(), channels, *space]
    return r.tensor(dims), layout


def window(r, count):
    """Strides, paddings and the padding algorithm."""
    paddings = numbers(r, count * r.pick(1, 2), 0, 2)
    return numbers(r, count), paddings, r.pick("EXPLICIT", "EXPLICIT", "SAME", "VALID")


def convolution(op, count, r):
    groups, depth = numbers(r, 2)
    x, layout = image(r, count, groups * depth)
    filter = r.exact([groups * r.randint(1, 3), depth, *numbers(r, count)])
    rest = [groups, numbers(r, count, 1, 2)]
    op(x, filter, *window(r, count), *(rest[::-1] if op is ops.conv2d else rest), layout)


def case_fused_convolution(r):
    """Only a pass can build this op where there is no GPU."""
    convolve = paddle.nn.Conv2D(8, 16, numbers(r, 2), numbers(r, 2), r.pick(0, 1, "SAME"))
    paddle.assign(F.relu(convolve(image(r, channels=8, layout="NCHW")[0])))
    passes = paddle.pir.PassManager()
    passes.add_pass("conv2d_add_act_fuse_pass", {})
    passes.run(paddle.static.default_main_program())


def transposed_convolution(op, count, r):
    x, layout = image(r, count, nearly(r, 4))
    layout = r.pick(layout, "NHWC" if layout[-1] == "C" else "NCHW")
    filter = r.exact([4, r.randint(1, 3), *numbers(r, count, 1, 4)])
    strides, paddings, algorithm = window(r, count)
    extra = r.pick([], [r.randrange(stride) for stride in strides])
    size = r.pick([], [], [], numbers(r, count, 5, 30))
    op(x, filter, strides, paddings, extra, size, algorithm, r.pick(1, 2), numbers(r, count, 1, 2), layout)


def case_deformable_convolution(r):
    side, stride = r.randint(5, 9), r.pick(1, 2)
    out = (side - 3) // stride + 1
    x, offset = r.tensor([2, nearly(r, 4), side, side]), r.tensor([2, 18, out, out])
    detection.deform_conv2d(x, offset, r.exact([5, 4, 3, 3]), stride=stride)


def pool(op, count, r):
    x, layout = image(r, count)
    strides, paddings, algorithm = window(r, count)
    whole, adaptive = r.random() < 0.15, r.random() < 0.25
    op(
        x,
        numbers(r, count, 1, 4),
        strides,
        paddings,
        r.flag(),
        True,
        layout,
        "avg",
        whole,
        adaptive,
        algorithm,
    )


def pool_with_index(op, count, r):
    x, _ = image(r, count, layout=LAYOUTS[count][0])
    whole, adaptive = r.random() < 0.15, r.random() < 0.25
    op(x, numbers(r, count, 1, 4), numbers(r, count), numbers(r, count, 0, 1), whole, adaptive, r.flag())


def unpool(pool, unpool, count, r):
    x = r.exact([r.dim(), r.dim(), *numbers(r, count, 4, 12)])
    unpool(*pool(x, 2, return_mask=True), 2)


def case_fractional_pool(r):
    F.fractional_max_pool2d(image(r, layout="NCHW")[0], numbers(r, 2, 1, 2), random_u=0.3, return_mask=True)
    F.fractional_max_pool3d(image(r, 3, layout="NCDHW")[0], numbers(r, 3, 1, 2), random_u=0.3)


def case_unfold(r):
    F.unfold(
        image(r, layout="NCHW")[0], numbers(r, 2), numbers(r, 2), numbers(r, 4, 0, 2), numbers(r, 2, 1, 2)
    )


def case_fold(r):
    F.fold(r.tensor([r.dim(), nearly(r, 4 * r.dim()), 12]), [4, 5], 2)


def interpolate(mode, count, r):
    x, layout = image(r, count, layout=r.pick("NCW", "NWC") if count == 1 else None)
    how = r.pick(
        {"size": numbers(r, count, 2, 30)},
        {"size": r.exact([count], "int32")},
        {"size": [r.exact([], "int32"), *numbers(r, count - 1, 2, 30)]},
        {"scale_factor": r.pick(2, 0.5, 1.3, 0.7)},
        {"scale_factor": [r.pick(2, 0.5, 1.1) for _ in range(count)]},
        {"scale_factor": r.exact([count])},
    )
    F.interpolate(x, mode=mode, data_format=layout, **how)


def case_pad(r):
    dims = r.dims(1)
    ops.pad(r.tensor(dims), numbers(r, nearly(r, 2 * len(dims)), 0, 3), 0.0)


def case_pad3d(r):
    x, layout = image(r, 3)
    paddings = r.pick(numbers(r, 6, 0, 2), numbers(r, 6, 0, 2), r.exact([6], "int32"))
    ops.pad3d(x, paddings, r.pick("constant", "reflect", "replicate"), 0.0, layout)


def rearrange(op, r):
    x, layout = image(r, channels=nearly(r, 4 * r.dim()))
    op(x, r.pick(1, 2, 2), layout)


def case_maxout(r):
    x, layout = image(r, channels=nearly(r, 2 * r.dim()))
    F.maxout(x, 2, 1 if layout == "NCHW" else r.pick(3, -1))


def case_same_image(r):
    x, layout = image(r, channels=4)
    F.temporal_shift(x, 1, data_format=layout)
    ops.shuffle_channel(x, 2)
    ops.affine_channel(x, r.exact([4]), r.exact([4]), layout)
    F.prelu(x, r.exact([r.pick(1, 4)]), layout)


def case_grid_sample(r):
    count, batch = r.pick(2, 3), r.dim()
    F.grid_sample(
        r.tensor([batch, *r.dims(count + 1, count + 1)]), r.tensor([batch, *r.dims(count, count), count])
    )


def case_affine_grid(r):
    count, batch = r.pick(2, 3), r.dim()
    size = [batch, *numbers(r, count + 1, 1, 9)]
    F.affine_grid(r.tensor([batch, count, count + 1]), r.pick(size, size, r.exact([count + 2], "int32")))


def regions(op, r):
    x = image(r, channels=12, layout="NCHW")[0]
    op(x, r.tensor([r.dim(), 4]), r.tensor(x.shape[:1], "int32"), (2, 3))


def case_nms(r):
    ops.nms(r.tensor([r.dim(), 4]), 0.5)


def case_detections(r):
    boxes, scores = r.tensor([2, 9, 4]), r.tensor([2, r.dim(), 9])
    ops.multiclass_nms3(boxes, scores, None, 0.1, 5, 5, 0.3, True, 1.0, 0)
    detection.matrix_nms(boxes, scores, 0.1, 0.1, 5, 5)


def case_proposals(r):
    scores, deltas = r.tensor([2, 3, 5, 5]), r.tensor([2, 12, 5, 5])
    detection.generate_proposals(
        scores, deltas, r.tensor([2, 2]), r.tensor([5, 5, 3, 4]), r.tensor([5, 5, 3, 4]), return_rois_num=True
    )


def case_box_clip(r):
    ops.box_clip(r.tensor([r.dim(), r.dim(), 4]), r.tensor([r.dim(), 3]))


def case_box_coder(r):
    count = r.dim()
    code, dims = r.pick(("encode_center_size", [r.dim(), 4]), ("decode_center_size", [r.dim(), count, 4]))
    detection.box_coder(r.tensor([count, 4]), [0.1] * 4, r.tensor(dims), code)


def case_yolo_box(r):
    x = r.tensor([2, 14, r.dim(), r.dim()])
    detection.yolo_box(x, r.tensor([2, 2], "int32"), [10, 13, 16, 30], 2, 0.01, 8)


def case_yolo_loss(r):
    x, boxes, labels = r.tensor([2, 14, 8, 8]), r.tensor([2, 5, 4]), r.tensor([2, 5], "int32")
    detection.yolo_loss(x, boxes, labels, [10, 13, 16, 30], [0, 1], 2, 0.7, 8)


def case_prior_box(r):
    ratios = r.sample([1.0, 2.0, 0.5, 3.0], r.randint(1, 3))
    x, picture = r.tensor([2, 3, r.dim(), r.dim()]), r.tensor([2, 3, 20, 20])
    detection.prior_box(x, picture, [2.0, 4.0], r.pick(None, [5.0, 6.0]), ratios, flip=r.flag())


def _by_name(case, **counts):
    return {name: partial(case, getattr(ops, name), count) for name, count in counts.items()}


CASES = {
    **_by_name(convolution, conv2d=2, depthwise_conv2d=2, conv3d=3),
    **_by_name(transposed_convolution, conv2d_transpose=2, depthwise_conv2d_transpose=2, conv3d_transpose=3),
    **_by_name(pool, pool2d=2, pool3d=3),
    **_by_name(pool_with_index, max_pool2d_with_index=2, max_pool3d_with_index=3),
    "lp_pool2d": lambda r: F.lp_pool2d(image(r, layout="NCHW")[0], 2, numbers(r, 2), ceil_mode=r.flag()),
    "unpool": partial(unpool, F.max_pool2d, F.max_unpool2d, 2),
    "unpool3d": partial(unpool, F.max_pool3d, F.max_unpool3d, 3),
    **{
        mode: partial(interpolate, mode, count)
        for mode, count in {"linear": 1, "nearest": 2, "bilinear": 2, "bicubic": 2, "trilinear": 3}.items()
    },
    **{op.__name__: partial(rearrange, op) for op in (F.pixel_shuffle, F.pixel_unshuffle, F.channel_shuffle)},
    **{
        op.__name__: partial(regions, op)
        for op in (detection.roi_align, detection.roi_pool, detection.psroi_pool)
    },
}
