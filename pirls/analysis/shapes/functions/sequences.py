"""Embeddings, gates and recurrent layers."""

from pirls.analysis.shapes.operands import (
    require_dims,
    require_dims_even_if_empty,
    require_fractional,
    require_index,
    require_rank,
)
from pirls.analysis.shapes.tensors import (
    UNKNOWN,
    Conflict,
    Outputs,
    Result,
    Tensor,
    infers,
    product,
    require_at_least,
    require_one_dtype,
)


@infers("EmbeddingInferMeta")
def embedding(ids: Tensor, table: Tensor, *_: object) -> Outputs:
    if table.rank != 2:
        raise Conflict(f"the table needs 2 dims, not {table.rank}")
    require_index(x=ids)
    return table.shaped([*ids.dims, table.dims[1]])


@infers("CEmbeddingInferMeta")
def sharded_embedding(table: Tensor, ids: Tensor, start: int) -> Outputs:
    require_at_least(0, "start_index", start)
    return embedding(ids, table)


@infers("OneHotInferMeta")
def one_hot(x: Tensor, classes: float | None) -> Outputs:
    require_index(x=x)
    require_at_least(0 if product(x.dims) <= 0 else 1, "num_classes", classes)
    return Result("float32", [*x.dims, UNKNOWN if classes is None else int(classes)])


@infers("RnnInferMeta")
def rnn(
    x: Tensor,
    states: list[Tensor],
    weights: list[Tensor],
    lengths: Tensor | None,
    dropout: float,
    both_ways: bool,
    input_size: int,
    hidden_size: int,
    layers: int,
    *_: object,
) -> Outputs:
    require_rank(3, x=x)
    steps, batch, features = x.dims
    require_at_least(1, "hidden_size", hidden_size)
    require_at_least(1, "num_layers", layers)
    require_dims([batch], sequence_length=lengths)
    require_index(sequence_length=lengths)
    for state in states:
        require_one_dtype(x=x, pre_state=state)
        require_dims_even_if_empty([layers * (2 if both_ways else 1), batch, hidden_size], pre_state=state)
    for weight in weights:
        require_one_dtype(x=x, weight_list=weight)
    ways = 2 if both_ways else 1
    if len(weights) == 4 * layers * ways:  # each cell's two matrices, and then the biases
        inputs = [features] * ways + [hidden_size * ways] * (layers - 1) * ways
        widths = [width for each in inputs for width in (each, hidden_size)]
        for weight, width in zip(weights, widths, strict=False):
            require_dims_even_if_empty([weight.dims[0], width], weight_list=weight)
    out = x.shaped([steps, batch, hidden_size * (2 if both_ways else 1)])
    return out, None, [x.shaped(state.dims) for state in states]


@infers("SwiGLUInferMeta")
def swiglu(x: Tensor, y: Tensor | None) -> Outputs:
    require_fractional(x=x)
    require_one_dtype(x=x, y=y)
    require_dims(x.dims, y=y)
    if y is None:
        if x.dims[-1] > 0 and x.dims[-1] % 2:
            raise Conflict(f"the last dim is {x.dims[-1]}, which cannot be halved")
        return x.shaped([*x.dims[:-1], x.dims[-1] // 2])
    return x.shaped(x.dims if x.dims == y.dims else None)


@infers("SequenceMaskScalarInferMeta")
def sequence_mask(lengths: Tensor, longest: float | None, dtype: str) -> Outputs:
    if longest == 0:
        raise Conflict("`max_len` is 0")
    return Result(dtype, [*lengths.dims, int(longest) if longest and longest > 0 else UNKNOWN])


@infers("GatherTreeMeta")
def gather_tree(ids: Tensor, parents: Tensor) -> Outputs:
    require_index(ids=ids)
    require_one_dtype(ids=ids, parents=parents)
    require_dims(ids.dims, parents=parents)
    return ids.typed(None)
