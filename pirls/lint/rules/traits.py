"""What an op's traits and in-place pairs demand of its types."""

from collections.abc import Iterator

from pirls.analysis.facts import Facts
from pirls.analysis.shapes.inference import function_of, infer
from pirls.analysis.shapes.tensors import Conflict, broadcast, spell_dims
from pirls.dialects.effects import VECTOR_OPS
from pirls.dialects.signatures import Signature
from pirls.ir.problems import Part
from pirls.ir.types import Dims, DistTensor, dims_compatible
from pirls.lint.rule import FactProblem, Rule
from pirls.lint.rules.certainty import dense
from pirls.lint.rules.meshes import check_meshes
from pirls.lint.rules.vectors import check_vectors

_SPREAD = "pd_dist.tensor<4xf32, mesh_shape:[2],process_ids:[0,1],dims_mappings:[0]>"
_RELU = f"""\
(%0) = "builtin.parameter" () {{parameter_name:"w"}} : () -> {_SPREAD}
(%1) = "pd_op.relu" (%0) {{}} : ({_SPREAD}) -> """
_ADD = """\
(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2,3]} : () -> tensor<2x3xf32>
(%1) = "pd_op.data" () {dtype:float32,name:"y",place:Place(cpu),shape:[3]} : () -> tensor<3xf32>
(%2) = "pd_op.add_" """

TRAIT_VIOLATION = Rule(
    "trait-violation",
    "error",
    "An op breaks what one of its traits promises to Paddle's passes. An element-wise op gives the shape "
    "that its operands broadcast to, whether or not they are distributed.",
    failing=_RELU + _SPREAD.replace("4x", "6x"),
    passing=_RELU + _SPREAD,
)
INPLACE_MISMATCH = Rule(
    "inplace-mismatch",
    "error",
    "An in-place op gives a result that does not fit the operand that it overwrites. "
    "Ops that exist to change a type, such as `reshape_` and `cast_`, are exempt.",
    failing=_ADD + "(%1, %0) {} : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>",
    passing=_ADD + "(%0, %1) {} : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>",
)

_ELEMENT_WISE = {"UnaryElementWiseTrait": 1, "BinaryElementWiseTrait": 2}  # to the operands that count
_BROADCASTING = {
    f"{name}InferMeta"
    for name in ("Elementwise", "Compare", "LogicalBinary", "BitwiseShift", "Lerp", "Where", "MaskedFill")
}


def check_traits(facts: Facts, signature: Signature) -> Iterator[FactProblem]:
    if meshes := [*check_meshes(facts)]:
        yield from meshes
    elif facts.name in VECTOR_OPS:
        yield from check_vectors(facts)
    elif signature.described:
        yield from [*_element_wise(facts, signature)] or _in_place(facts, signature)


def _element_wise(facts: Facts, signature: Signature) -> Iterator[FactProblem]:
    count = max((_ELEMENT_WISE.get(trait, 0) for trait in signature.traits), default=0)
    # An `axis` aligns the operands in another way.
    if not count or not facts.results or "axis" in facts.attribute_names:
        return
    # A shape function says it better, but knows no distributed tensors.
    if function_of(signature) and not any(isinstance(type, DistTensor) for type in facts.operands):
        return
    shapes = [tensor.dims for tensor in map(dense, facts.operands[:count]) if tensor]
    result = dense(facts.results[0])
    if len(shapes) < count or not result:
        return
    subject = f"{facts.name.partition('.')[2]} is element-wise"
    operands = " and ".join(map(spell_dims, shapes))
    try:
        given = tuple(broadcast(shapes[0], shapes[-1]))
    except Conflict:
        yield TRAIT_VIOLATION.problem(f"{subject}, but {operands} do not broadcast")
        return
    if not dims_compatible(given, result.dims):
        message = f"{subject}, so of {operands} it gives {spell_dims(given)}, not {spell_dims(result.dims)}"
        yield TRAIT_VIOLATION.problem(message, Part("result_type", 0))


def _in_place(facts: Facts, signature: Signature) -> Iterator[FactProblem]:
    pairs = [pair for pair in signature.inplace if _keeps_shape(signature, pair[1])]
    if not pairs:
        return
    try:
        inferred = infer(facts, signature)
    except Conflict:
        return  # the next stage reports it
    operands = {port.name: index for index, port in enumerate(signature.operands[: len(facts.operands)])}
    results = {port.name: index for index, port in enumerate(signature.results[: len(facts.results)])}
    for result, operand in pairs:
        if result not in results or operand not in operands:
            continue
        index = results[result]
        before, after = (
            dense(facts.operands[operands[operand]]),
            dense(inferred[index] or facts.results[index]),
        )
        # A result that was never given a shape has `[]`.
        if not (before and after and (after.dims or inferred[index])):
            continue
        retyped = _is_declared(signature) and before.dtype is not after.dtype
        if retyped or not _same_elements(before.dims, after.dims):
            message = f"{facts.name.partition('.')[2]} writes {after} over `{operand}`, which is {before}"
            yield INPLACE_MISMATCH.problem(message, Part("operand", operands[operand]))
            return


def _is_declared(signature: Signature) -> bool:
    return not signature.name.startswith(("pd_op.", "onednn_op."))


def _keeps_shape(signature: Signature, operand: str) -> bool:
    """Whether the op updates this operand. Many of Paddle's in-place ops only reuse its buffer."""
    return (
        operand == "param"
        or signature.shape_function in _BROADCASTING
        or not _ELEMENT_WISE.keys().isdisjoint(signature.traits)
        or _is_declared(signature)
    )


def _same_elements(left: Dims, right: Dims) -> bool:
    """Whether the dims agree but for leading 1s, which Paddle's in-place pass lets differ."""
    rank = max(len(left), len(right))
    return dims_compatible((1,) * (rank - len(left)) + left, (1,) * (rank - len(right)) + right)
