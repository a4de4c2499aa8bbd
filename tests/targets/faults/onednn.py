"""Models that show the restrictions of oneDNN and Paddle 2.6, where drawn ones do not."""

from tests.targets.restrictions import witness


@witness("paddle2", "^sum: would give int64")
def sum_of_int32(b):
    return b.op("sum", b.input([3, 4], "int32"), [1], dtype="int32")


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
