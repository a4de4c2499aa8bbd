"""Models that show Paddle Lite's restrictions, where drawn ones do not."""

import numpy as np

from tests.targets.building import all_cases
from tests.targets.cases.lite import reshaped_at_the_end, reshaped_for_1001_classes
from tests.targets.restrictions import only_on_arm, unshown, witness

only_on_arm(
    "lite",
    "ARM",
    "^nonzero",
    "^(batch_norm|conv2d_transpose|deformable_conv): has weights",
    "pads unevenly",
    "dense_layer",
)
unshown("lite", "only images have been run on ARM", "^instance_norm rank")


def shown_by(pattern, key):
    op, build, _ = all_cases()[key]

    def as_in_the_case(b):
        b.name = op
        return build(b)

    as_in_the_case.__name__ = build.__name__  # which tells the models apart
    witness("lite", pattern)(as_in_the_case)


shown_by("^batch_norm: has weights", "batch_norm-with_statistics_from_the_input-0")
shown_by("^conv2d_transpose: has weights", "conv2d_transpose-with_filters_that_change-0")
shown_by("computed 1x1", "conv2d-with_a_computed_pointwise_filter-0")
shown_by("pads unevenly", "depthwise_conv2d-padded_unevenly-0")
shown_by("is adaptive", "pool2d-adaptive_like_a_window-0")
shown_by("windows at the edge", "pool2d-with_a_window_past_the_edge-0")
shown_by("^nonzero", "masked_select-selects-0")
shown_by("loses a small variance", "instance_norm-of_nearly_constant_rows-0")
shown_by("dense_layer", "matmul-unlike_a_dense_layer-0")


@witness("lite", "^deformable_conv: has weights")
def deformed_by_changing_filters(b):
    shapes = [1, 2, 3, 3], [1, 2, 3, 3], [4, 2, 1, 1], [1, 1, 3, 3]
    given = dict.fromkeys(("strides", "dilations"), (1, 1)) | {"paddings": [0, 0]}
    given |= dict.fromkeys(("groups", "deformable_groups", "im2col_step"), 1)
    operands = [b.tensor(shape, b.array) for shape in shapes]
    return b.op("deformable_conv", *operands, types=[("float32", [1, 4, 3, 3])], **given)


@witness("lite", "^arange")
def empty_range(b):
    return b.op("arange", 0, b.input(np.array([0]), dynamic=()), 1, dtype="int64")


@witness("lite", "^generate_proposals")
def without_proposals(b):
    scores, deltas, size = b.input([1, 1, 1, 1]), b.input([1, 4, 1, 1]), b.input(np.float32([[8, 8]]))
    anchors, variances = b.input([1, 1, 1, 4]), b.input([1, 1, 1, 4])
    given = {"pre_nms_top_n": 5, "post_nms_top_n": 5, "nms_thresh": 0.5, "eta": 1.0, "pixel_offset": False}
    return b.op("generate_proposals", scores, deltas, size, anchors, variances, min_size=100.0, **given)


@witness("lite", "^group_norm rank")
def of_a_volume(b):
    return b.op("group_norm", b.input([2, 4, 3, 2, 5]), None, None, groups=2, epsilon=1e-5)


def meeting(giver, user):
    """A witness against a pair of families that is left out."""

    def lift(support):
        pairs = support.neighbours.pairs
        return support._replace(
            neighbours=support.neighbours._replace(pairs={**pairs, giver: {*pairs[giver], user}})
        )

    return witness("lite", f"{giver}>{user}", lift)


@meeting("arithmetic", "curve")
def of_a_large_sum(b):
    return b.op("tanh", b.op("add", b.input([3, 4], low=90, high=110), b.input([3, 4])))


meeting("softmax", "reshape")(reshaped_at_the_end)
meeting("squeeze", "reshape")(reshaped_for_1001_classes)
