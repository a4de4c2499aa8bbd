"""What shape functions demand of operands, each passed under its name. One that is left out always passes."""

from collections.abc import Sequence

from pirls.analysis.shapes.tensors import Conflict, Tensor, axis_in, differ, spell_dims


def require_rank(*ranks: int, **operands: Tensor | None) -> None:
    for name, x in operands.items():
        if x and x.rank not in ranks:
            wanted = " or ".join(map(str, ranks))
            raise Conflict(f"`{name}` needs {wanted} dim{'s' * (ranks[-1] != 1)}, not {x.rank}")


def require_dims(dims: Sequence[int], **operands: Tensor | None) -> None:
    """An empty tensor passes, since Paddle skips most checks for one."""
    if 0 not in dims:
        require_dims_even_if_empty(dims, **{name: x for name, x in operands.items() if x and 0 not in x.dims})


def require_dims_even_if_empty(dims: Sequence[int], **operands: Tensor | None) -> None:
    for name, x in operands.items():
        if x and (x.rank != len(dims) or any(map(differ, x.dims, dims))):
            raise Conflict(f"`{name}` must be {spell_dims(dims)}, not {spell_dims(x.dims)}")


def require_dtype(*dtypes: str, **operands: Tensor | None) -> None:
    for name, x in operands.items():
        if x and x.dtype not in dtypes:
            raise Conflict(f"`{name}` must be {' or '.join(dtypes)}, not {x.dtype}")


def require_index(**operands: Tensor | None) -> None:
    require_dtype("int32", "int64", **operands)


def require_fractional(**operands: Tensor | None) -> None:
    for name, x in operands.items():
        if x and (x.dtype == "bool" or "int" in x.dtype):
            raise Conflict(f"`{name}` must have a floating-point dtype, not {x.dtype}")


def distinct_axes(axes: Sequence[int], rank: int, attribute: str = "axis") -> list[int]:
    """The axes, counted from the front."""
    found: list[int] = []
    for axis in axes:
        found.append(axis_in(axis, rank, attribute))
        if found[-1] in found[:-1]:
            raise Conflict(f"{attribute} {list(axes)} repeats axis {found[-1]}", attribute)
    return found


def two_axes(rank: int, **axes: int) -> tuple[int, int]:
    """The two different axes that a diagonal runs across."""
    first, second = (axis_in(axis, rank, name) for name, axis in axes.items())
    if first == second:
        raise Conflict(f"{' and '.join(axes)} are both axis {first}", [*axes][-1])
    return first, second


def require_index_attribute(dtype: str) -> None:
    """Checks the `dtype` attribute of an op that gives positions or sizes."""
    if dtype not in ("int32", "int64"):
        raise Conflict(f"`dtype` must be int32 or int64, not {dtype}", "dtype")
