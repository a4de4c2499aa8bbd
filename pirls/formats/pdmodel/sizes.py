"""Lists of sizes, bounds or counts, of which some may be known only when the program runs."""

from collections.abc import Sequence

from pirls.analysis.sharing import is_overwritten
from pirls.formats.pdmodel.lowering import Lowering
from pirls.formats.pdmodel.model import Variable
from pirls.formats.tensors import dims_of
from pirls.formats.written import Unfaithful
from pirls.ir.operations import Value
from pirls.ir.types import Vector

Size = int | Variable  # a variable holds one integer


def sizes_of(lowering: Lowering, value: Value | None) -> list[Size]:
    assert value
    known = lowering.values.contents_of(value)
    if known is not None and None not in known:
        return [int(number) for number in known if number is not None]
    parts = value.op.operands[0] if value.op.name == "pd_op.stack" and len(dims_of(value)) == 1 else None
    if parts and not any(each and is_overwritten(each) for each in (value, *parts.op.operands)):
        value = parts
    variables = lowering.variables(value)
    if not isinstance(value.type, Vector):
        variables = _elements(lowering, variables[0])
    numbers = known or [None] * len(variables)
    return [v if n is None else int(n) for v, n in zip(variables, numbers, strict=True)]


def _elements(lowering: Lowering, whole: Variable) -> list[Variable]:
    if whole.dims in ((), (1,)):
        return [whole]
    if len(whole.dims) != 1 or whole.dims[0] < 0:
        raise Unfaithful("takes a list whose length is computed")
    return [part_of(lowering, whole, at, at + 1) for at in range(whole.dims[0])]


def part_of(lowering: Lowering, sizes: Variable, start: int, end: int) -> Variable:
    bounds = {"axes": [0], "starts": [start], "ends": [end], "infer_flags": [1]}
    return lowering.apply("slice", sizes.dtype, [end - start], Input=sizes, **bounds)


def shape_of(lowering: Lowering, x: Variable) -> Variable:
    return lowering.apply("shape", "int32", [len(x.dims)], Input=x)


def is_known(sizes: Sequence[Size]) -> bool:
    return all(isinstance(size, int) for size in sizes)


def as_attribute(sizes: Sequence[Size]) -> list[int]:
    """With -1 for what is computed, as in Paddle 2's exports."""
    return [size if isinstance(size, int) else -1 for size in sizes]


def as_tensors(lowering: Lowering, sizes: Sequence[Size], dtype: str = "int32") -> list[Variable]:
    """For a slot that takes one tensor for each size. It stays empty if the attribute says it all."""
    return [] if is_known(sizes) else [as_tensor(lowering, size, dtype) for size in sizes]


def as_tensor(lowering: Lowering, size: Size, dtype: str) -> Variable:
    if isinstance(size, Variable):
        return lowering.cast(size if size.dims == (1,) else reshaped(lowering, size, [1]), dtype)
    if abs(size) > 2**24:  # some runtimes take what `fill_constant` holds as float32
        return lowering.apply(
            "assign_value", dtype, [1], dtype=dtype, shape=[1], **{f"{dtype}_values": [size]}
        )
    return lowering.apply(
        "fill_constant", dtype, [1], dtype=dtype, shape=[1], value=size, str_value=str(size)
    )


def reshaped(lowering: Lowering, x: Variable, shape: Sequence[int]) -> Variable:
    return lowering.apply("reshape2", x.dtype, shape, X=x, shape=shape)


def with_rank(lowering: Lowering, x: Variable, rank: int) -> Variable:
    """Puts axes of size 1 in front."""
    ones = [1] * (rank - len(x.dims))
    if not ones or not x.dims:
        return reshaped(lowering, x, ones) if ones else x
    return lowering.apply("unsqueeze2", x.dtype, [*ones, *x.dims], X=x, axes=[*range(len(ones))])


def calculated(lowering: Lowering, type: str, x: Variable, y: Size, dtype: str = "") -> Variable:
    """The result of an op on two integer tensors. It has the dims of the first."""
    y = as_tensor(lowering, y, x.dtype) if isinstance(y, int) else lowering.cast(y, x.dtype)
    return lowering.apply(type, dtype or x.dtype, x.dims, X=x, Y=y)
