"""Counts the multiply-adds of convolutions and matrix products. Adding a bias is not counted."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pirls.analysis.shapes.tensors import UNKNOWN, product
from pirls.analysis.values import Values
from pirls.base.caches import content_cache
from pirls.dialects.placement import original_name
from pirls.ir.operations import Operation, Value
from pirls.ir.types import Type, Vector, tensor_of

Dims = tuple[int, ...]

# Ops that multiply matrices inside, by their names. Those without a formula below are reported.
_MULTIPLYING = re.compile(
    r"conv(?!ert)|matmul|gemm|attention|attn|lstm|gru|feedforward|multi_transformer|multi_dot|einsum"
    r"|[._](fc|rnn|linear|bmm|addmm|baddbmm|addbmm)(_|$)"
)
_ONLY_BY_NAME = re.compile(r"quantize_linear|linear_interp")


class _Untold(Exception):
    """An operand is missing, or its type has no dims."""


class _Call(NamedTuple):
    op: Operation
    values: Values

    def operand(self, index: int) -> Dims:
        return _dims(self._type(self.op.operands, index))

    def operands(self, index: int) -> list[Dims]:
        """The dims of each tensor in an operand that is a vector."""
        type = self._type(self.op.operands, index)
        if not isinstance(type, Vector):
            raise _Untold
        return [_dims(each) for each in type.elements]

    @property
    def result(self) -> Dims:
        return _dims(self._type(self.op.results, 0))

    def attribute(self, *names: str) -> object:
        """Fused and plain ops spell one attribute differently."""
        return next((self.op.attributes[name].value for name in names if name in self.op.attributes), None)

    def _type(self, values: Sequence[Value | None], index: int) -> Type | None:
        return self.values.type_of(values[index]) if index < len(values) else None


def _dims(type: Type | None) -> Dims:
    if not (whole := tensor_of(type)):
        raise _Untold
    return whole.dims


def _convolution(call: _Call, filter: int = 1) -> Dims:
    """A filter is [outputs, inputs of a group, *window], whatever the data's layout."""
    return call.result + call.operand(filter)[1:]


def _transposed_convolution(call: _Call) -> Dims:
    """Each element of the input meets [outputs of a group, *window] of the filter."""
    return call.operand(0) + call.operand(1)[1:]


def _matrix_product(call: _Call, first: int = 0) -> Dims:
    x, y = call.operand(first), call.operand(first + 1)
    of_x = x[-2:-1] if len(x) > 1 and call.attribute("transpose_x", "trans_x") else x[-1:]
    of_y = y[-2:-1] if len(y) > 1 and not call.attribute("transpose_y", "trans_y") else y[-1:]
    return call.result + max(of_x, of_y)  # either may be the one that is known


def _linear(call: _Call) -> Dims:
    return call.result + call.operand(0)[-1:]


def _flattening_product(call: _Call) -> Dims:
    kept = call.attribute("in_num_col_dims", "x_num_col_dims")
    return call.result + call.operand(0)[kept if isinstance(kept, int) else 1 :]


def _attention(call: _Call) -> Dims:
    """Queries by keys, then scores by values. All three are [batch, length, heads, width]."""
    query, key, value = (call.operand(index) for index in range(3))
    widths = query[-1:] + value[-1:]
    return (*query[:-1], *key[1:2], UNKNOWN if UNKNOWN in widths else sum(widths))


def _recurrence(call: _Call) -> Dims:
    """Each step of each sequence meets each matrix once."""
    sizes = [product(dims) for dims in call.operands(2) if len(dims) == 2]
    return (*call.operand(0)[:2], UNKNOWN if UNKNOWN in sizes else sum(sizes))


def _einsum(call: _Call) -> Dims:
    """Each combination of the labels costs one. Paddle splits a longer equation into pairs."""
    tensors = call.operands(0)
    terms = str(call.attribute("equation")).replace(" ", "").partition("->")[0].split(",")
    if len(tensors) < 2:
        return (0,)
    sizes: dict[str | int, int] = {}
    for term, dims in zip(terms, tensors, strict=False):
        before, _, after = term.partition("...")
        labels: list[str | int] = [*before, *range(len(before) + len(after) - len(dims), 0), *after]
        for label, dim in zip(labels, dims, strict=False):
            known = sizes.get(label, 1)
            sizes[label] = dim if known == 1 or dim > 1 else known
    return tuple(sizes.values())


# Each gives the factors of the count.
_FORMULAS: dict[str, Callable[[_Call], Dims]] = {
    name: formula
    for names, formula in {
        "conv2d conv3d depthwise_conv2d depthwise_conv2d_bias depthwise_conv3d_bias": _convolution,
        "fused_conv2d fused_conv3d fused_conv2d_add_act": _convolution,
        "deformable_conv": lambda call: _convolution(call, filter=2),
        "conv2d_transpose conv2d_transpose_bias conv3d_transpose": _transposed_convolution,
        "depthwise_conv2d_transpose": _transposed_convolution,
        "row_conv": lambda call: call.result + call.operand(1)[:1],
        "sequence_conv": lambda call: call.result + call.operand(2)[:1],
        "matmul legacy_matmul bmm mv fused_matmul fused_gemm_epilogue": _matrix_product,
        "addmm addmm_ baddbmm baddbmm_": lambda call: _matrix_product(call, first=1),
        "dot linear_v2 batch_fc weight_only_linear llm_int8_linear": _linear,
        "fc gemm_epilogue matmul_with_flatten fused_fc_elementwise_layernorm": _flattening_product,
        "bilinear": lambda call: call.result + call.operand(2)[1:],
        "flash_attn flash_attn_v3 memory_efficient_attention fused_dot_product_attention": _attention,
        "rnn rnn_": _recurrence,
        "einsum": _einsum,
    }.items()
    for name in names.split()
}


@content_cache(1024)
def _formula(name: str) -> Callable[[_Call], Dims] | None:
    dialect, _, short = name.partition(".")
    return _FORMULAS.get(short) if dialect in ("pd_op", "onednn_op") else None


def multiply_adds(op: Operation, values: Values) -> int | None:
    """The count for one run of the op, without its regions. None if a dim that matters is unknown."""
    if not (formula := _formula(original_name(op))):
        return 0
    try:
        count = product(formula(_Call(op, values)))
    except _Untold:
        return None
    return None if count == UNKNOWN else count


def is_uncounted(name: str) -> bool:
    """Whether ops of this name have multiply-adds that `multiply_adds` leaves out."""
    return bool(_MULTIPLYING.search(name)) and not _ONLY_BY_NAME.search(name) and not _formula(name)
