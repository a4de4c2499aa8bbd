"""The sizes of what computes on elements, and of products."""

from pirls.analysis.sizes.algebra import Dim, product
from pirls.analysis.sizes.step import Dims, Sized, Step, sizes


@sizes("UnchangedInferMeta UnchangedInferMetaCheckAxis SoftmaxInferMeta CastInferMeta CreateLikeInferMeta")
def unchanged(step: Step) -> Dims:
    return step.dims()


@sizes(
    "ElementwiseInferMeta CompareInferMeta LogicalBinaryInferMeta WhereInferMeta LerpInferMeta masked_fill"
)
def broadcast(step: Step) -> Dims:
    return step.under.broadcast(*(step.dims(at) for at, value in enumerate(step.op.operands) if value))


@sizes("matmul")
def matmul(step: Step) -> Dims:
    x, y = step.dims(), step.dims(1)
    *rows, left = x[-2:][::-1] if step["transpose_x"] else x[-2:]
    right, *columns = y[-2:][::-1] if step["transpose_y"] else y[-2:]
    step.under.equal(left, right)
    return (*step.under.broadcast(x[:-2], y[:-2]), *rows, *columns)


@sizes("FCOneDNNInferMeta")
def onednn_fc(step: Step) -> Dims | None:
    if step["fused_reshape2_shape"] or step["padding_weights"]:
        return None
    return (*step.dims()[: step["in_num_col_dims"]], step.dims(1)[1])


@sizes("einsum")
def einsum(step: Step) -> Dims | None:
    terms, arrow, wanted = step["equation"].replace(" ", "").replace("...", ".").partition("->")
    if not arrow:
        return None
    found: dict[str, tuple[Dim, ...]] = {".": ()}
    for term, dims in zip(terms.split(","), step.parts(), strict=True):
        start, spare = 0, len(dims) - len(term) + 1
        for label in term:
            own = dims[start : (start := start + (spare if label == "." else 1))]
            found[label] = step.under.broadcast(found.get(label, ()), own)
    return [dim for label in wanted for dim in found[label]]


@sizes("add_n")
def summed(step: Step) -> Dims | None:
    parts = [dims for dims in step.parts() if 0 not in dims] if isinstance(step.operands[0], list) else []
    return step.under.common(*parts) if len({*map(len, parts)}) == 1 else None


@sizes("batch_norm")
def batch_norm(step: Step) -> Dims:
    dims = step.dims()
    channels = dims[-1 if step["data_format"] in ("NHWC", "NDHWC", "NLC") else 1]
    for each in step.operands[1:]:
        if isinstance(each, Sized) and len(each.dims) == 1:
            step.under.equal(channels, each.dims[0])
    return dims


@sizes("layer_norm")
def layer_norm(step: Step) -> Dims | None:
    dims = step.dims()
    for each in step.operands[1:]:
        if isinstance(each, Sized) and len(each.dims) == 1:
            step.under.equal(product(dims[step["begin_norm_axis"] :]), each.dims[0])
    return None if any(value.uses for value in step.op.results[1:]) else dims


@sizes("broadcast_tensors")
def broadcast_each(step: Step) -> list[Sized]:
    parts = step.parts()
    return [Sized(step.under.broadcast(parts[0], *parts))] * len(parts)
