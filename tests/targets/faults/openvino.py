"""Models that show OpenVINO's restrictions, where drawn ones do not."""

from itertools import product

import numpy as np

from tests.targets.cases.detection import COUNTS, INDEXES, boxes, proposed, scores
from tests.targets.cases.lite import of_fractions
from tests.targets.cases.reductions import of_infinite_rows
from tests.targets.cases.rewritten import (
    in_each_quadrant,
    strided_after_others,
    there_and_back_across_a_reshape,
)
from tests.targets.restrictions import unshown, witness

unshown(
    "openvino", "the rewritten form is the one that whole networks try", "^where rank", "with_index adaptive"
)


@witness("openvino", "^squeeze: drops an axis")
def squeezed_if_one(b):
    x = b.tensor([(1, 2), 3], b.array)
    return b.op("squeeze", x, [0], types=[("float32", [-1, 3])])


@witness("openvino", "^matmul: broadcasts one matrix")
def one_matrix_for_a_batch(b):
    shapes = [([2, 4], [3, 4, 5]), ([3, 4], [3, 4, 3]), ([1, 4], [2, 3, 4, 5]), ([5, 4], [1, 4, 3])]
    return [
        b.op("matmul", b.input(x, dynamic=each), b.parameter(y)) for x, y in shapes for each in ((), (0,))
    ]


witness("openvino", "_merges_axes")(there_and_back_across_a_reshape)
witness("openvino", "^atan2")(in_each_quadrant)
witness("openvino", "^conv2d: has strides")(strided_after_others)


@witness("openvino", "^conv2d_transpose: has an `output_size`")
def to_a_size(b):
    return b.op("conv2d_transpose", b.input([1, 2, 3, 3]), b.parameter([2, 2, 3, 3]), [8, 8], strides=[2, 2])


@witness("openvino", "^multiclass_nms3: has boxes that are not two corners")
def of_quadrangles(b):
    left, top, right, bottom = np.moveaxis(boxes(b, [1, 6]), -1, 0)
    corners = np.stack([left, top, right, top, right, bottom, left, bottom], -1)
    operands = b.input(corners), b.input(scores(b, [1, 2, 6])), None
    limits = {"score_threshold": 0.1, "nms_top_k": -1, "keep_top_k": -1}
    return b.op("multiclass_nms3", *operands, types=[("float32", [-1, 10]), INDEXES, COUNTS], **limits)


@witness("openvino", "^generate_proposals nms_thresh")
def proposed_without_overlap(b):
    b.name = "generate_proposals"
    outputs = proposed(b)
    for name, value in {"pre_nms_top_n": 100, "post_nms_top_n": 100, "nms_thresh": 0.0}.items():
        outputs[0].op.set_attribute(name, value)
    return outputs


@witness("openvino", "_takes_the_first_result")
def summed_after_a_split(b):
    _, second = b.results("builtin.split", b.op("split_with_num", b.input([2, 6]), 1, num=2))
    return b.op("cumsum", second, 1)


@witness("openvino", "_turns_tied_weights")
def tied_both_ways(b):
    weights = b.parameter([8, 8])
    first = b.op("tanh", b.op("matmul", b.input([3, 8]), weights))
    second = b.op("tanh", b.op("matmul", first, weights, transpose_y=True))
    return b.op("matmul", second, b.op("transpose", weights, perm=[1, 0]))


@witness("openvino", "_follows_a_reduction")
def scaled_after_a_reduction(b):
    outputs = []
    for shape, dynamic, axis in product(([4, 4, 4], [4, 4, 4, 4], [2, 3, 4, 5]), ((), (0,)), (0, 1, 2, -1)):
        for name, along in product(("add", "multiply"), (1, -1)):
            x = b.op("max" if along < 0 else "mean", b.input(shape, dynamic=dynamic), [axis])
            dims = [1] * len(x.shape)
            dims[along] = x.shape[along]
            outputs.append(b.op(name, x, b.parameter(dims)))
    return outputs


@witness("openvino", "^prior_box: has its larger boxes last")
def priors_at_two_sizes(b):
    b.name, b.number = "prior_box", 1
    return of_fractions(b)


@witness("openvino", "_ends_heads_of_one")
def attention_with_narrow_heads(b):
    packed = b.op("transpose", b.input([3, 2, 3, 2, 1], dynamic=()), perm=[2, 0, 3, 1, 4])
    queries, keys, values = (
        b.op("slice", packed, [i], [i + 1], axes=[0], decrease_axis=[0]) for i in range(3)
    )
    shares = b.op("softmax", b.op("matmul", queries, b.op("transpose", keys, perm=[0, 1, 3, 2])), axis=-1)
    return b.op("reshape", b.op("transpose", b.op("matmul", shares, values), perm=[0, 2, 1, 3]), [3, 2, 2])


@witness("openvino", "may have only infinite numbers")
def extreme_of_padding(b):
    return of_infinite_rows(b, "max")
