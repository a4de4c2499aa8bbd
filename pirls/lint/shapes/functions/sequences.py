"""Embeddings, gates and recurrent layers."""

from pirls.lint.shapes.tensors import UNKNOWN, Conflict, Outputs, Result, Tensor, infers


@infers("EmbeddingInferMeta")
def embedding(ids: Tensor, table: Tensor, *_: object) -> Outputs:
    if table.rank != 2:
        raise Conflict(f"the table needs 2 dims, not {table.rank}")
    return table.shaped([*ids.dims, table.dims[1]])


@infers("CEmbeddingInferMeta")
def sharded_embedding(table: Tensor, ids: Tensor, *_: object) -> Outputs:
    return embedding(ids, table)


@infers("OneHotInferMeta")
def one_hot(x: Tensor, classes: float | None) -> Outputs:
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
    *_: object,
) -> Outputs:
    steps, batch, _features = x.dims
    out = x.shaped([steps, batch, hidden_size * (2 if both_ways else 1)])
    return out, None, [x.shaped(state.dims) for state in states]


@infers("SwiGLUInferMeta")
def swiglu(x: Tensor, y: Tensor | None) -> Outputs:
    if y is None:
        return x.shaped([*x.dims[:-1], x.dims[-1] // 2])
    return x.shaped(x.dims if x.dims == y.dims else None)
