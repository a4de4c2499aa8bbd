"""Lists of sizes, bounds or counts, of which some may be known only when the program runs."""

from collections.abc import Sequence

from pirls.formats.pdmodel.lowering import Lowering
from pirls.formats.pdmodel.model import Variable
from pirls.formats.refusal import Unfaithful
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Value
from pirls.ir.types import Vector

Size = int | Variable  # a variable holds one integer
LARGEST = 2**31 - 1


def sizes_of(lowering: Lowering, value: Value | None) -> list[Size]:
    assert value
    known = lowering.contents(value)
    if known is not None and None not in known:
        return [int(number) for number in known if number is not None]
    parts = value.op.operands[0] if value.op.name == "pd_op.stack" and len(dims_of(value)) == 1 else None
    if parts and all(map(lowering.is_unchanged, (value, *parts.op.operands))):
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
    elements = [lowering.new(whole.dtype, [1]) for _ in range(whole.dims[0])]
    for at, out in enumerate(elements):
        bounds = {"starts": [at], "ends": [at + 1]}
        lowering.emit("slice", {"Input": whole}, {"Out": out}, axes=[0], infer_flags=[1], **bounds)
    return elements


def known_sizes(lowering: Lowering, value: Value | None, name: str) -> list[int]:
    sizes = sizes_of(lowering, value)
    if not is_known(sizes):
        raise Unfaithful(f"has a computed `{name}`, which the legacy op cannot take", name)
    return as_attribute(sizes)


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
    out = lowering.new(dtype, [1])
    if abs(size) > 2**24:  # some runtimes take what `fill_constant` holds as float32
        lowering.emit("assign_value", {}, {"Out": out}, dtype=dtype, shape=[1], **{f"{dtype}_values": [size]})
    else:
        lowering.emit(
            "fill_constant", {}, {"Out": out}, dtype=dtype, shape=[1], value=size, str_value=str(size)
        )
    return out


def reshaped(lowering: Lowering, x: Variable, shape: Sequence[int], out: Variable | None = None) -> Variable:
    out = out or lowering.new(x.dtype, shape)
    lowering.emit("reshape2", {"X": x}, {"Out": out}, shape=shape)
    return out


def with_rank(lowering: Lowering, x: Variable, rank: int) -> Variable:
    """With axes of size 1 in front."""
    ones = [1] * (rank - len(x.dims))
    if not ones or not x.dims:
        return reshaped(lowering, x, ones) if ones else x
    out = lowering.new(x.dtype, [*ones, *x.dims])
    lowering.emit("unsqueeze2", {"X": x}, {"Out": out}, axes=[*range(len(ones))])
    return out


def calculated(lowering: Lowering, type: str, x: Variable, y: Size, dtype: str = "") -> Variable:
    """The result of an op on two integer tensors. It has the dims of the first."""
    out = lowering.new(dtype or x.dtype, x.dims)
    y = as_tensor(lowering, y, x.dtype) if isinstance(y, int) else lowering.cast(y, x.dtype)
    lowering.emit(type, {"X": x, "Y": y}, {"Out": out})
    return out
