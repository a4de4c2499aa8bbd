from tests.targets.building import case

HUGE = 2**63 - 1


def size(b, x, axis):
    """As an export reads one size."""
    return b.op("slice", b.op("shape64", x), [axis], [axis + 1], axes=[0], decrease_axis=[0])


def stacked(b, sizes):
    parts = [b.op("full", shape=[], value=n, dtype="int64") if isinstance(n, int) else n for n in sizes]
    return b.op("stack", parts, axis=0)


@case("reshape", draws=3)
def reshapes(b):
    x = b.input([2, 3, 4], dynamic=(0, 1))
    n, m = size(b, x, 0), size(b, x, 1)
    return b.op("reshape", x, stacked(b, b.pick([n, 2, 6], [m, 4, n], [n, -1]))), stacked(b, [n, m])


@case(
    "flatten squeeze unsqueeze transpose flip tile concat stack split split_with_num"
    " slice gather_nd set_value_with_tensor",
    draws=1,
)
def plain(b):
    x = b.input([2, 1, 4])
    match b.name:
        case "flatten":
            return b.op(b.name, x, start_axis=1, stop_axis=-1)
        case "squeeze" | "unsqueeze":
            return b.op(b.name, x, [1])
        case "transpose":
            return b.op(b.name, x, perm=[2, 0, 1])
        case "flip":
            return b.op(b.name, x, axis=[-1])
        case "tile":
            return b.op(b.name, x, [1, 2, 2]), b.op(b.name, size(b, x, 0), stacked(b, [size(b, x, 0)]))
        case "concat" | "stack":
            return b.op(b.name, [x, x], axis=-1)
        case "split":
            return b.results("builtin.split", b.op(b.name, x, [1, -1], 2))
        case "split_with_num":
            return b.results("builtin.split", b.op(b.name, x, 2, num=2))
        case "slice":
            return b.op(b.name, x, [1], [HUGE], axes=[2])
        case "gather_nd":
            return b.op(b.name, x, b.input([3, 1], "int64", 0, 2))
    n = size(b, x, 0)
    return b.op(
        b.name, x, b.input([2, 1]), stacked(b, [n]), [3], [1], axes=[2], decrease_axes=[2], none_axes=[]
    )
