"""Which ops may meet in Paddle Lite. An op has a family if one of the optimiser's passes matches it."""

from pirls.dialects.roles import role_of
from pirls.formats.form import Form
from pirls.formats.tensors import dims_of
from pirls.ir.operations import Operation, Value
from pirls.targets.legacy import CONVOLUTIONS, TRANSPOSED_CONVOLUTIONS
from pirls.targets.neighbours import Neighbours, is_own_parameter

_MEMBERS = {
    "convolution": f"{CONVOLUTIONS} {TRANSPOSED_CONVOLUTIONS}",
    "norm": "batch_norm batch_norm_",
    "activation": "relu relu6 leaky_relu hardswish",
    "arithmetic": "add subtract multiply",
    "curve": "abs tanh",
    **{name: name for name in ("pad3d", "reshape", "scale", "softmax", "squeeze", "transpose")},
}
_FAMILIES = {name: family for family, names in _MEMBERS.items() for name in names.split()}
_LAYERS = {"convolution", "norm", "arithmetic", "reshape", "transpose"}
# The pairs that networks need, and that no pass gets wrong unless an exception below parts them.
_PAIRS = {
    "convolution": {*_LAYERS, "activation", "curve", "softmax", "squeeze"},
    "norm": {*_LAYERS, "activation", "curve", "scale", "softmax", "squeeze"},
    # Behind it, x86 has no kernel for `abs`, and a `tanh` that is NaN from 89 on.
    "arithmetic": {*_LAYERS, "activation", "scale", "softmax", "squeeze"},
    # A second one replaces a fused activation, and a `scale` goes before it.
    "activation": {*_LAYERS, "curve", "softmax", "squeeze"},
    "curve": {*_LAYERS, "activation", "scale"},
    # Two of them multiply integers as floats.
    "scale": {*_LAYERS, "activation", "curve", "softmax"},
    # A `reshape` behind these two may go, whatever it gives and whoever else reads them.
    "softmax": {"arithmetic", "scale", "transpose"},
    "squeeze": {*_LAYERS, "activation", "curve", "scale", "softmax"} - {"reshape"},
    "reshape": {*_LAYERS, "activation", "curve", "scale", "softmax", "squeeze"},
    # Those around a `softmax` go, whether they cancel or not.
    "transpose": {*_LAYERS, "activation", "curve", "scale", "squeeze"},
    # Before a `squeeze`, the rows' amounts become the columns'.
    "pad3d": {"transpose"},
}


def _family(op: Operation) -> str | None:
    return _FAMILIES.get(op.name.removeprefix("pd_op."))


def is_stored(value: Value | None, *through: str) -> bool:
    """The optimiser for ARM stores what `unsqueeze` makes of a parameter."""
    while value and value.op.name in ("pd_op.unsqueeze", *through):
        value = value.op.operands[0]
    return bool(value and role_of(value.op) == "parameter")


def _adds_weights(op: Operation) -> bool:
    return op.name == "pd_op.add" and is_stored(op.operands[1], "pd_op.reshape")


def _folded(value: Value | None) -> list[Operation]:
    """A convolution and the biases and norms behind it, if they lead to the value without a branch."""
    chain: list[Operation] = []
    while value and len(value.uses) == 1:
        chain.insert(0, value.op)
        if _family(value.op) == "convolution":
            return chain
        value = value.op.operands[0] if _family(value.op) == "norm" or _adds_weights(value.op) else None
    return []


def _is_folded_wrongly(giver: Form, value: Value, user: Form) -> bool:
    """Only convolution, bias, norm and activation become one, in that order and with weights of their own."""
    if not (chain := _folded(value)) or user.op.operands[0] is not value:
        return False
    first, second = giver.of(chain[0]), user.op.operands[1] if len(user.op.operands) > 1 else None
    if _adds_weights(user.op):
        vector = second.op.operands[0] if second and second.op.name == "pd_op.reshape" else None
        shapes = (dims_of(vector), dims_of(second)) if is_own_parameter(vector) else None
        return len(chain) > 1 or shapes != ((user.dims[1],), (1, user.dims[1], 1, 1))
    if _family(user.op) == "norm":
        weights = (first.op.operands[1], *user.op.operands[1:])
        return "norm" in map(_family, chain) or not all(map(is_own_parameter, weights))
    if user.name == "hardswish":  # transposed kernels lack it, as do ARM's depthwise ones under this name
        return "transpose" in first.name or (first.name, first.second_dims[1]) == ("conv2d", 1)
    return user.name == "scale" or (first.name == user.name == "conv2d" and _may_merge(first, user))


def _may_merge(first: Form, second: Form) -> bool:
    """One pair that is worth merging makes the optimiser merge all pairs, whatever their windows."""
    filters = [each.op.operands[1] for each in (first, second)]
    (middle, inputs, *_), (outputs, _, *window) = map(dims_of, filters)
    is_worth = window == [1, 1] and 0 < inputs * (outputs - middle) <= middle * outputs
    return (is_worth and first["groups"] == second["groups"] == 1) or not all(map(is_own_parameter, filters))


def _is_false_dense_layer(giver: Form, value: Value, user: Form) -> bool:
    """A product and a stored addend become `fc`, which reads its matrix once, and flattens from axis 1."""
    if giver.name == "flatten" and user.name == "matmul" and user.op.operands[0] is value:
        return (giver["start_axis"], user.rank) != (1, 2)
    if (giver.name, user.name) != ("matmul", "add") or len(dims_of(matrix := giver.op.operands[1])) != 2:
        return False
    bias = next((each for each in user.op.operands if is_stored(each)), None)
    row = dims_of(value)[-1:]
    return bool(bias) and not (is_stored(matrix) and dims_of(bias) in (row, (1, *row)))


def _is_false_shuffle(giver: Form, value: Value, user: Form) -> bool:
    """Any swap of axes 1 and 2 between two reshapes is taken for a shuffle of channels."""
    if (giver.name, user.name) != ("transpose", "reshape") or giver.rank < 5:
        return False
    order, cut = [axis % giver.rank for axis in giver["perm"]], giver.op.operands[0]
    if not (cut and cut.op.name == "pd_op.reshape" and order[1:3] == [2, 1]):
        return False
    _, groups, size, *plane = giver.dims
    images = {dims_of(cut.op.operands[0])[1:], user.result_dims[1:], (groups * size, *plane)}
    return order != [0, 2, 1, 3, 4] or len(images) > 1 or -1 in giver.dims[1:]


def _is_dropped(giver: Form, value: Value, user: Form) -> bool:
    """A product with ones goes, even if it broadcasts or names an output, and its neighbours then meet."""
    is_filled = giver.name in ("full", "full_like", "full_with_tensor") and giver["value"] in (1, (1,))
    return is_filled and user.name == "multiply"


NEIGHBOURS = Neighbours(
    lambda new, value: new("assign", value),
    lambda form: _family(form.op),
    _PAIRS,
    [_is_folded_wrongly, _is_false_dense_layer, _is_false_shuffle, _is_dropped],
)
