import random

import pytest

from pirls.ir.order import Order


@pytest.mark.parametrize("place", [lambda n: 0, lambda n: 1, lambda n: n - 1, lambda n: n // 2, None])
def test_ranks_ascend_wherever_items_crowd(place):
    draw = random.Random(0)
    items = [-1, -2]
    order = Order(items)
    for item in range(3000):
        at = place(len(items)) if place else draw.randrange(len(items) + 1)
        order.insert(item, items[at] if at < len(items) else None)
        items.insert(at, item)
        if draw.random() < 0.1:
            order.remove(items.pop(draw.randrange(len(items))))
    assert list(order) == items
    ranks = [order.rank[item] for item in items]
    assert ranks == sorted(set(ranks))
