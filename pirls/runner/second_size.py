"""Chooses another size for a model's dynamic dims, since runtimes go wrong when the size changes."""

from collections.abc import Callable, Collection

from pirls.runner.pdmodel import Types

Dim = tuple[str, int]  # an input's name, and an axis

# From a size and its axis. An image best becomes oblong, and odd, since that changes its padding.
_CHANGES: tuple[Callable[[int, int], int], ...] = (
    lambda size, axis: size + (65 if axis == 3 else 33 if axis else 1),
    lambda size, axis: size + (64 if axis == 3 else 32 if axis else 1),
    lambda size, axis: size + (32 if axis else 1),
    lambda size, _: size * 2,
    lambda size, _: size + 1,
    lambda size, _: max(size // 2, 1),
)


def resized(first: Types, free: Collection[Dim], is_taken: Callable[[Types], bool]) -> Types:
    """As many of the `free` dims differ as `is_taken` allows. Dims may be tied, so groups are tried first."""
    axes = sorted({axis for _, axis in free})
    groups = [{*free}, {dim for dim in free if dim[1]}]
    groups += [{dim for dim in free if dim[1] == axis} for axis in axes]
    groups += [{dim} for dim in free if dim[1]]  # one input's batch alone might run, by broadcasting
    types, tried = first, [first]
    for group in groups:
        if unchanged(first, types, group) != group:
            continue
        for change in _CHANGES:
            other = {
                name: type._replace(
                    dims=tuple(change(n, at) if (name, at) in group else n for at, n in enumerate(type.dims))
                )
                for name, type in types.items()
            }
            if other not in tried and not unchanged(first, other, group):
                tried.append(other)
                if is_taken(other):
                    types = other
                    break
    return types


def unchanged(first: Types, second: Types, dims: Collection[Dim]) -> set[Dim]:
    return {(name, axis) for name, axis in dims if first[name].dims[axis] == second[name].dims[axis]}
