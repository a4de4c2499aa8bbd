"""Gradients that do not have the shape of what they belong to."""

from collections.abc import Iterator

from pirls.analysis.facts import Facts
from pirls.analysis.shapes.inference import infer
from pirls.analysis.shapes.tensors import Conflict, spell_dims
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import forward_name
from pirls.dialects.signatures import Signature
from pirls.ir.problems import Part
from pirls.ir.types import DenseTensor, Dims, Type, dims_compatible
from pirls.lint.rule import FactProblem, Rule

_RELU_GRAD = """\
(%0) = "pd_op.data" () {dtype:float32,name:"y",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>
(%1) = "pd_op.data" () {dtype:float32,name:"g",place:Place(cpu),shape:[SIZE]} : () -> tensor<SIZExf32>
(%2) = "pd_op.relu_grad" (%0, %1) {} : (tensor<2xf32>, tensor<SIZExf32>) -> tensor<2xf32>"""

GRADIENT_MISMATCH = Rule(
    "gradient-mismatch",
    "error",
    "A gradient op or an optimizer is given a gradient with another shape than what it belongs to. "
    "That is the parameter, or the result of the forward op. Dims of 1 are not compared.",
    failing=_RELU_GRAD.replace("SIZE", "3"),
    passing=_RELU_GRAD.replace("SIZE", "2"),
)
_OF_SOME_ROWS = ("pd_op.sparse_momentum", "pd_op.dgc")


def check_gradients(facts: Facts, signature: Signature, table: OpTable) -> Iterator[FactProblem]:
    forward = table.signature(forward_name(facts.name))
    ports = [port.name for port in signature.operands]
    if not (forward or "grad" in ports) or facts.name.startswith(_OF_SOME_ROWS):
        return
    given = dict(zip(ports, facts.operands, strict=True))
    port, owner, type = "grad", "`param`", given.get("param")
    if forward and forward.results:
        out = forward.results[0].name
        type = given.get(out) or _forward_result(facts, signature, forward)
        port, owner = f"{out}_grad", f"the result of `{forward.name.partition('.')[2]}`"
    gradient = given.get(port)
    if (
        isinstance(gradient, DenseTensor)
        and isinstance(type, DenseTensor)
        and _differ(gradient.dims, type.dims)
    ):
        message = f"`{port}` is {spell_dims(gradient.dims)}, but {owner} is {spell_dims(type.dims)}"
        yield GRADIENT_MISMATCH.problem(message, Part("operand", ports.index(port)))


def _differ(one: Dims, other: Dims) -> bool:
    """Whether shapes surely differ. Paddle mixes `[]` and `[1]`, and prints a shapeless tensor as empty."""
    if 0 in (*one, *other) or dims_compatible(one, other):
        return False
    if min((*one, *other)) < 0:
        return len(one) == len(other)
    return [dim for dim in one if dim != 1] != [dim for dim in other if dim != 1]


def _forward_result(facts: Facts, signature: Signature, forward: Signature) -> Type | None:
    """The forward op's result type, if the gradient op repeats all that it takes to infer it."""
    places = {port.name: index for index, port in enumerate(signature.operands)}
    attributes, own = facts.attributes, {spec.name for spec in forward.attributes}
    if not forward.described or own - {*attributes} or any(p.name not in places for p in forward.operands):
        return None
    # Such as `reduce_all`, with which a program from Paddle 2 overrides the axes.
    if any(s.name not in own and attributes[s.name].plain() != s.default for s in signature.attributes):
        return None
    chosen = [places[port.name] for port in forward.operands]
    constants = tuple(facts.constants[index] for index in chosen)
    gradient = places.get(f"{forward.results[0].name}_grad")
    if gradient is None or not knows_constants(forward, constants):
        return None
    results = (facts.operands[gradient], *[None] * (len(forward.results) - 1))
    operands = tuple(facts.operands[index] for index in chosen)
    try:
        again = facts._replace(name=forward.name, operands=operands, constants=constants, results=results)
        return infer(again, forward)[0]
    except Conflict:  # the forward op answers for that
        return None


def knows_constants(signature: Signature, constants: tuple[object, ...]) -> bool:
    """Whether the shape function's constant operands are known. Without them it only guesses."""
    return not any(
        constant is None or (isinstance(constant, tuple) and None in constant)
        for port, constant in zip(signature.operands, constants, strict=True)
        if port.constant and (port.name in signature.shape_arguments or not signature.shape_arguments)
    )
