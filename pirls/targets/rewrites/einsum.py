"""`einsum` as sums, transpositions and one matrix product. Paddle splits a longer equation into pairs."""

from collections.abc import Sequence

from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation, Value
from pirls.targets.rewrites.arranging import parts_of
from pirls.targets.rewrites.layers import is_plain
from pirls.targets.rewriting import Rewriter, rewrites

_Term = tuple[Value, str]  # a tensor, with a label for each axis


@rewrites("einsum")
def einsum(new: Rewriter, op: Operation) -> Value | None:
    inputs, arrow, wanted = op.plain("equation").replace(" ", "").partition("->")
    tensors, labels = parts_of(op.operands[0]), inputs.split(",")
    is_simple = all(each.isalpha() and len({*each}) == len(each) for each in labels)
    if not (arrow and is_plain(op) and is_simple and len(tensors) == len(labels) <= 2):
        return None
    terms = [*zip(tensors, labels, strict=True)]
    if len(terms) == 1:
        return _arranged(new, _summed(new, terms[0], wanted), wanted)
    inner = [label for label in labels[0] if label in labels[1] and label not in wanted]
    if any(len({dims_of(x)[own.index(label)] == 1 for x, own in terms}) > 1 for label in inner):
        return None  # one side is broadcast
    left, right = (_summed(new, term, [*wanted, *inner]) for term in terms)
    if not inner:
        return new("multiply", _arranged(new, left, wanted), _arranged(new, right, wanted))
    # All but one label of each side's own count as the batch, which broadcasts.
    row, column = (
        next((label for label in reversed(own) if label not in other), filler)
        for own, other, filler in ((left[1], right[1], "0"), (right[1], left[1], "1"))
    )
    batch = [label for label in wanted if label not in (row, column)]
    x, y = _arranged(new, left, [*batch, row, *inner]), _arranged(new, right, [*batch, column, *inner])
    if len(inner) > 1:
        x, y = (new("flatten", each, start_axis=len(batch) + 1, stop_axis=-1) for each in (x, y))
    product, axes = new("matmul", x, y, transpose_y=True), "".join([*batch, row, column])
    if fillers := [axis for axis, label in enumerate(axes) if label not in wanted]:
        product, axes = new("squeeze", product, fillers), "".join(filter(str.isalpha, axes))
    return _arranged(new, (product, axes), wanted)


def _summed(new: Rewriter, term: _Term, kept: Sequence[str]) -> _Term:
    x, labels = term
    axes = [axis for axis, label in enumerate(labels) if label not in kept]
    return new("sum", x, axes) if axes else x, "".join(label for label in labels if label in kept)


def _arranged(new: Rewriter, term: _Term, order: Sequence[str]) -> Value:
    """With an axis of size 1 for each label that it lacks."""
    x, labels = term
    perm = [labels.index(label) for label in order if label in labels]
    x = x if perm == sorted(perm) else new("transpose", x, perm=perm)
    missing = [axis for axis, label in enumerate(order) if label not in labels]
    return new("unsqueeze", x, missing) if missing else x
