"""The arithmetic of `compare`, which needs only NumPy."""

import numpy as np
import pytest

from pirls.runner.in_runtime.differences import between


@pytest.fixture
def differences(tmp_path):
    def of(first, second, known=()):
        names = [str(at) for at in range(len(first))]
        files = [str(tmp_path / name) for name in ("a.npz", "b.npz")]
        for file, arrays in zip(files, (first, second), strict=True):
            np.savez(file, **dict(zip(names, arrays, strict=True)))
        return between(None, files, [[name, name] for name in names], known, None, None)

    return of


def detections(count):
    random = np.random.default_rng(0)
    columns = random.integers(0, 5, [count, 1]), random.random([count, 1]), random.random([count, 4]) * 600
    return np.hstack(columns).astype("f")


@pytest.mark.parametrize("count", [1, 3, 100])
@pytest.mark.parametrize("is_transposed", [False, True])
def test_coordinates_do_not_hide_the_error_of_a_score(differences, count, is_transposed):
    right = detections(count)
    right[:, 1] = 0.002 + right[:, 1] / 100
    wrong = np.nextafter(right, np.float32(0)) * np.float32([1, 2, 1, 1, 1, 1])
    [found] = differences(*([each.T if is_transposed else each] for each in (right, wrong)))
    assert found.excess == count


@pytest.mark.parametrize("shape", [(1, 2), (1, 10), (1, 1000), (50, 6), (4, 300)])
def test_sums_in_another_order_agree_even_near_0(differences, shape):
    random = np.random.default_rng(0)
    terms = random.normal(size=(40, *shape, 64)).astype("f")
    terms[..., 0, -1] -= terms[..., 0, :].sum(-1)  # the first column cancels
    terms *= 0.1
    found = differences(terms.cumsum(-1)[..., -1], terms[..., ::-1].cumsum(-1)[..., -1])
    assert any(each.largest for each in found)
    assert not any(each.excess for each in found)


def test_boxes_are_a_set_within_each_image_and_take_their_indices_along(differences):
    boxes, counts, indices = detections(6), np.int32([4, 2]), np.arange(6)[:, None]

    def reordered(order):
        return differences([boxes, counts, indices], [boxes[order], counts, indices[order]])

    assert reordered([3, 0, 2, 1, 5, 4]) == [(0, 0, True), (0, 0, False), (0, 0, True)]
    assert reordered([4, 1, 2, 3, 0, 5])[0].excess  # one went to the other image
    assert reordered([1, 1, 2, 3, 4, 5])[0].excess  # one is lost, and one is there twice


def test_other_rows_keep_their_order(differences):
    rows = np.random.default_rng(0).random([5, 6]).astype("f")
    assert differences([rows], [rows[::-1]])[0].excess
    assert not differences([rows], [rows[::-1]], known=["0"])[0].excess
