import gc
from concurrent.futures import ThreadPoolExecutor

from pirls.ir.attributes import Attribute
from pirls.ir.interning import _ALIVE


def labels(prefix):
    return [Attribute("str", f"{prefix} {number}") for number in range(2000)]


def test_threads_that_make_equal_attributes_get_the_same_ones():
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(labels, ["shared"] * 4)
    assert all(other == first for other in others)


def test_an_attribute_that_nobody_holds_is_forgotten():
    gc.collect()
    before = len(_ALIVE)
    held = labels("dropped")
    assert len(_ALIVE) == before + len(held)
    del held
    assert len(_ALIVE) == before
