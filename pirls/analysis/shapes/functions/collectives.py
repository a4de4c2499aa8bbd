"""Ops that exchange tensors between processes."""

from pirls.analysis.shapes.tensors import UNKNOWN, One, Tensor, infers, require_at_least


@infers(
    "AllReduceInferMeta",
    "AllToAllInferMeta",
    "CIdentityInferMeta",
    "DistBroadcastInferMeta",
    "DistReduceInferMeta",
)
def exchanged(x: Tensor, *_: object) -> One:
    return x


def _resized(x: Tensor, axis: int, times: int = 1, parts: int = 1) -> One:
    require_at_least(1, "nranks", times, parts)
    if not x.dims:
        return x.shaped(None)
    dims = list(x.dims)
    dims[axis] = dims[axis] * times // parts if dims[axis] >= 0 else UNKNOWN
    return x.shaped(dims)


@infers("AllGatherInferMeta")
def all_gather(x: Tensor, nranks: int) -> One:
    return _resized(x, 0, times=nranks)


@infers("ReduceScatterInferMeta")
def reduce_scatter(x: Tensor, nranks: int) -> One:
    return _resized(x, 0, parts=nranks)


@infers("CConcatInferMeta")
def c_concat(x: Tensor, nranks: int) -> One:
    return _resized(x, -1, times=nranks)


@infers("CSplitInferMeta")
def c_split(x: Tensor, nranks: int) -> One:
    return _resized(x, -1, parts=nranks)
