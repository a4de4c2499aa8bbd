import numpy as np

from tests.targets.building import case
from tests.targets.cases.control_flow import from_text

ROWS, INDEXES, COUNTS = ("float32", [-1, 6]), ("int32", [-1, 1]), ("int32", [-1])


def boxes(b, shape, size=20):
    corners = b.array([*shape, 2], low=0, high=size / 2)
    return np.concatenate([corners, corners + b.array([*shape, 2], low=size / 8, high=size / 2)], -1)


def scores(b, shape):
    """No two are tied."""
    return ((b.numbers.permutation(np.prod(shape)) + 0.37) / np.prod(shape)).reshape(shape).astype("float32")


def candidates(b):
    batch, classes, count = b.draw.randint(1, 3), b.draw.randint(2, 4), b.draw.randint(8, 20)
    normalized = b.draw.random() < 0.5
    operands = (
        b.input(boxes(b, [batch, count], 1 if normalized else 20)),
        b.input(scores(b, [batch, classes, count])),
    )
    return operands, {
        "score_threshold": b.pick(0.3, 0.0, 2.0, 0.6),
        "nms_top_k": b.draw.choice([-1, 5, 100]),
        "keep_top_k": b.draw.choice([-1, 6, 100]),
        "background_label": b.draw.choice([-1, 0, 1]),
        "normalized": normalized,
    }


@case("multiclass_nms3", draws=4)
def suppressed(b):
    operands, attributes = candidates(b)
    attributes |= {"nms_threshold": b.draw.choice([0.2, 0.6]), "nms_eta": b.draw.choice([1.0, 1.0, 0.8])}
    rows, indexes, counts = b.results(b.name, *operands, None, types=[ROWS, INDEXES, COUNTS], **attributes)
    return [rows, counts, indexes]


@case("multiclass_nms3", draws=4)
def in_one_image(b):
    """As PaddleDetection exports it."""
    count, is_dynamic = b.draw.randint(20, 40), b.pick(False, False, True, False)
    operands = (
        b.input(boxes(b, [1, count]), dynamic=[1] * is_dynamic),
        b.input(scores(b, [1, 3, count]), dynamic=[2] * is_dynamic),
    )
    limits = {"nms_top_k": b.pick(100, 9, 7, -1), "keep_top_k": b.pick(6, 100), "background_label": -1}
    given = {"score_threshold": b.pick(0.3, 0.0), "nms_threshold": 0.4, "normalized": b.pick(True, False)}
    rows, _, counts = b.results(b.name, *operands, None, types=[ROWS, INDEXES, COUNTS], **limits, **given)
    return [rows, counts]


@case("multiclass_nms3", draws=2)
def boxes_for_each_class(b):
    counts, classes = b.array([b.pick(1, 3)], "int32", 4, 9), b.draw.randint(2, 4)
    shape = [counts.sum(), classes]
    operands = b.input(boxes(b, shape)), b.input(scores(b, shape)), b.input(counts)
    attributes = {"score_threshold": 0.2, "nms_top_k": -1, "keep_top_k": 7, "normalized": False}
    return b.results(b.name, *operands, background_label=-1, types=[ROWS, INDEXES, COUNTS], **attributes)


@case("matrix_nms", draws=3)
def decayed(b):
    operands, attributes = candidates(b)
    attributes |= {"post_threshold": b.draw.choice([0.0, 0.3]), "use_gaussian": b.draw.random() < 0.5}
    rows, indexes, counts = b.results(
        b.name, *operands, gaussian_sigma=1.5, types=[ROWS, INDEXES, COUNTS], **attributes
    )
    return [rows, counts, indexes]


@case("nms", draws=2)
def kept(b):
    return b.op(b.name, b.input(boxes(b, [12])), threshold=b.pick(0.2, 0.4), types=[("int64", [-1])])


@case("yolo_box", draws=3)
def decoded(b):
    batch, anchors, classes, height, width = b.shape(5)
    iou_aware, width = b.pick((False, height), (False, height + 1), (True, width))
    x = b.input([batch, anchors * (5 + classes + iou_aware), height, width], dynamic=b.pick((0,), (0, 2, 3)))
    return b.results(
        b.name,
        x,
        b.input([batch, 2], "int32", 60, 200),
        anchors=[b.draw.randint(5, 60) for _ in range(2 * anchors)],
        class_num=classes,
        conf_thresh=b.draw.choice([0.01, 0.4]),
        downsample_ratio=b.draw.choice([8, 32]),
        clip_bbox=b.draw.random() < 0.5,
        scale_x_y=b.draw.choice([1.0, 1.2]),
        iou_aware=iou_aware,
        iou_aware_factor=0.4,
        types=[("float32", [-1, -1, 4]), ("float32", [-1, -1, classes])],
    )


@case("roi_align", draws=3)
def pooled(b):
    counts = b.array([b.pick(1, 1, 3)], "int32", 1, 4)
    height, width = b.shape(2)
    return b.op(
        b.name,
        b.input([len(counts), 3, 9, 8], dynamic=(2, 3)),
        b.input(boxes(b, [counts.sum()])),
        b.input(counts),
        pooled_height=height,
        pooled_width=width,
        spatial_scale=b.draw.choice([0.5, 0.25]),
        sampling_ratio=b.pick(-1, 2, 0),
        aligned=b.pick(True, False),
        types=[("float32", [-1, 3, height, width])],
    )


@case("prior_box", draws=4)
def priors(b):
    step, ratio, offset = b.pick((0.0, 1, 0.5), (8.0, 1, 0.3), (8.0, 1.5, 0.5), (0.0, 1, 0.3))
    sizes = b.draw.choice([[4.0], [4.0, 9.0]])
    return b.results(
        b.name,
        b.input([1, 2, *b.shape(2)]),
        b.input([1, 3, 32, 40]),
        min_sizes=sizes,
        max_sizes=b.draw.choice([[], [size * 2 for size in sizes]]),
        aspect_ratios=b.draw.choice([[1.0], [2.0], [1.0, 2.0, 3.0]]),
        variances=[0.1, 0.1, 0.2, 0.2],
        flip=b.draw.random() < 0.5,
        clip=b.draw.random() < 0.5,
        step_w=step,
        step_h=step * ratio,
        offset=offset,
        min_max_aspect_ratios_order=b.draw.random() < 0.5,
        types=[("float32", [-1, -1, -1, 4])] * 2,
    )


@case("box_coder", draws=4)
def coded(b):
    code_type, axis = b.pick(("decode_center_size", 0), ("decode_center_size", 1), ("encode_center_size", 0))
    rows, columns = b.shape(2)
    count = rows if axis else columns
    variances = b.pick(b.input([count, 4], low=0.1, high=0.5), None)
    return b.op(
        b.name,
        b.input(boxes(b, [count])),
        variances,
        b.input([rows, columns, 4] if "decode" in code_type else boxes(b, [rows])),
        code_type=code_type,
        box_normalized=b.draw.random() < 0.5,
        axis=axis,
        variance=[] if variances else b.pick([], [], [], [0.1, 0.1, 0.2, 0.2]),
        types=[("float32", [-1, -1, 4])],
    )


@case("deformable_conv", draws=3)
def deformed(b):
    stride, padding, dilation = (b.draw.randint(1, 2) for _ in range(3))
    groups, offset_groups = b.pick((2, 2), (1, 2), (1, 1))
    height, width = ((size + 2 * padding - 2 * dilation - 1) // stride + 1 for size in (7, 6))
    return b.op(
        b.name,
        b.input([2, 4, 7, 6]),
        b.input([2, 18 * offset_groups, height, width]),
        b.parameter([6, 4 // groups, 3, 3]),
        b.input([2, 9 * offset_groups, height, width], low=0, high=1) if b.pick(True, True, False) else None,
        strides=[stride] * 2,
        paddings=[padding] * 2,
        dilations=[dilation] * 2,
        deformable_groups=offset_groups,
        groups=groups,
        im2col_step=1,
        types=[("float32", [-1, 6, height, width])],
    )


@case("generate_proposals", draws=2)
def proposed(b):
    batch, anchors, height, width = b.shape(4)
    return b.results(
        b.name,
        b.input(scores(b, [batch, anchors, height, width])),
        b.input([batch, 4 * anchors, height, width], low=-0.5, high=0.5),
        b.input([batch, 2], low=30, high=50),
        b.input(boxes(b, [height, width, anchors], 40), dynamic=()),
        b.input(b.array([height, width, anchors, 4], low=0.5, high=1) ** b.pick(0, 1), dynamic=()),
        pre_nms_top_n=b.draw.choice([10, 100]),
        post_nms_top_n=b.draw.choice([4, 100]),
        nms_thresh=0.6,
        min_size=b.draw.choice([0.0, 8.0]),
        eta=1.0,
        pixel_offset=b.pick(False, True),
        types=[("float32", [-1, 4]), ("float32", [-1, 1]), COUNTS],
    )


@case("distribute_fpn_proposals", draws=2)
def distributed(b):
    counts = b.array([b.pick(1, 2, 3)], "int32", 6, 12)
    b.feed = {"rois": boxes(b, [counts.sum()], 400), "counts": counts}
    rois, numbers = "tensor<-1x4xf32>", "tensor<-1xi32>"
    levels = ", ".join(f"vec[{each},{each},{each}]" for each in (rois, numbers))
    types = f"({rois}, {numbers}) -> {levels}, tensor<-1x1xi32>"
    scale, offset = b.draw.choice([160, 224]), b.pick("false", "true")
    attributes = f"min_level:2,max_level:4,refer_level:4,refer_scale:{scale},pixel_offset:{offset}"
    *vectors, order = from_text(
        b,
        f"""(%0) = "pd_op.data" () {{name:"rois",shape:[-1,4],dtype:float32,place:Place(cpu)}} : () -> {rois}
        (%1) = "pd_op.data" () {{name:"counts",shape:[-1],dtype:int32,place:Place(cpu)}} : () -> {numbers}
        (%2, %3, %4) = "pd_op.{b.name}" (%0, %1) {{{attributes}}} : {types}""",
        "%2 %3 %4",
    )
    return [*(part for vector in vectors for part in b.results("builtin.split", vector)), order]
