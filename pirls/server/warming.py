"""Loads the grammar, the op catalog and the shape functions before the first file needs them."""

from functools import cache
from threading import Lock

from pirls.project.document import Document

_TEXT = """{
    (%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>
    (%1) = "pd_op.scale" (%0, %2) {bias:0.5,bias_after_scale:true} : (tensor<2xf32>, tensor<1xf32>) -> ?
    (%3) = "pd_op.relu" (%0) {stop_gradient:[false]} : (tensor<2xf32>) -> tensor<2xf32>
}"""
_WARMING = Lock()


def warm_up() -> None:
    """A second caller waits for the first, rather than repeating its work."""
    with _WARMING:
        _check_a_sample()


@cache
def _check_a_sample() -> None:
    Document(_TEXT).diagnostics()
