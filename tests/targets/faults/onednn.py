"""Models that show the restrictions of oneDNN and Paddle 2.6, where drawn ones do not."""

import numpy as np

from tests.targets.restrictions import witness


@witness("paddle2", "^sum: would give int64")
def sum_of_int32(b):
    return b.op("sum", b.input([3, 4], "int32"), [1], dtype="int32")


@witness("paddle2", "has counts of boxes")
def boxes_counted_in_int64(b):
    boxes, counts = b.input(np.float32([[0, 0, 3, 3]])), b.input(np.int64([1]))
    settings = {"pooled_height": 2, "pooled_width": 2, "spatial_scale": 1.0, "sampling_ratio": 1}
    image, types = b.input([1, 2, 5, 5]), [("float32", [-1, 2, 2, 2])]
    return b.op("roi_align", image, boxes, counts, **settings, aligned=False, types=types)


@witness("onednn", "^slice: has a range that is empty")
def empty_range(b):
    return [b.op("slice", b.input([4, 5]), [at], [at], axes=[1]) for at in (2, 5, 7)]


@witness("onednn", "overwrite_a_cast")
def cast_that_is_read_twice(b):
    x = b.op("cast", b.input([3, 4]), dtype="float64")
    return [b.op(name, x) for name in ("cos", "sin", "floor")]


@witness("paddle2", "gives a constant as the only output")
def only_a_parameter(b):
    b.input([1])
    return b.op("assign", b.parameter([3]))
