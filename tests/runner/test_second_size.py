"""Which second size `compare` chooses."""

import pytest

from pirls.runner.feed import Wishes, free_dims, second_types
from pirls.runner.second_size import resized
from pirls.transform.building import tensor_type


def types(**shapes):
    return {name: tensor_type("float32", dims) for name, dims in shapes.items()}


@pytest.mark.parametrize(
    ("takes", "expected"),
    [
        (lambda n, h, w: True, (2, 97, 129)),
        (lambda n, h, w: h % 32 == w % 32 == 0, (2, 96, 128)),
        (lambda n, h, w: h == w, (2, 96, 96)),
        (lambda n, h, w: n == 1, (1, 97, 129)),
        (lambda n, h, w: h == 64, (2, 64, 129)),
        (lambda n, h, w: h % 64 == w % 64 == 0, (2, 128, 128)),
        (lambda n, h, w: max(h, w) <= 64, (2, 32, 32)),
        (lambda n, h, w: False, (1, 64, 64)),
    ],
)
def test_each_dim_differs_where_the_model_allows(takes, expected):
    def is_taken(tried):
        n, _, h, w = tried["x"].dims
        return takes(n, h, w) and tried["scale"].dims[0] == n

    free = free_dims(types(x=[-1, 3, -1, -1], scale=[-1, 2]), Wishes({}, {}, 0))
    n, h, w = expected
    assert resized(types(x=[1, 3, 64, 64], scale=[1, 2]), free, is_taken) == types(
        x=[n, 3, h, w], scale=[n, 2]
    )


def test_what_the_user_gives_stays_and_holds_the_batch_of_other_inputs():
    declared = types(x=[-1, 3, -1, -1], scale=[-1, 2])
    assert free_dims(declared, Wishes({"x": (4, 3, 32, -1)}, {}, 0)) == [("x", 3)]
    assert free_dims(declared, Wishes({}, {"x": "x.npy"}, 0)) == []


def test_other_inputs_follow_the_second_shape_that_the_user_gives():
    declared, first = types(x=[-1, 2, -1], scale=[-1, 2]), types(x=[1, 2, 8], scale=[1, 2])
    assert second_types(first, declared, {"x": (3, 2, -1)}, print) == types(x=[3, 2, 8], scale=[3, 2])
