"""Results whose declared types are not what their ops give."""

from collections.abc import Iterator

from pirls.analysis.facts import Facts
from pirls.analysis.shapes.inference import infer
from pirls.analysis.shapes.tensors import Conflict, spell_dims
from pirls.base.wording import shortened
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.dialects.signatures import Signature
from pirls.dialects.spelling import spell_attribute, spell_entries
from pirls.ir.attributes import Attribute, from_plain
from pirls.ir.problems import Part, Retype, SetAttributes
from pirls.ir.types import DenseTensor, ShapedType, Type, Vector, compatible
from pirls.lint.rule import FactProblem, Rule

_INPUT = (
    '(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2,3]} : () -> tensor<2x3xf32>\n'
)


def _transpose(perm: str, dims: str) -> str:
    return f'{_INPUT}(%1) = "pd_op.transpose" (%0) {{perm:{perm}}} : (tensor<2x3xf32>) -> tensor<{dims}xf32>'


RESULT_TYPE_MISMATCH = Rule(
    "result-type-mismatch",
    "error",
    "A result is declared with another shape or dtype than its op gives. Paddle ignores the declared type "
    "when it runs, but its passes and converters trust it. A negative dim is unknown, and matches any, "
    "though an input whose `shape` differs from its type in that way gets a warning. "
    "So does a 0-d result that is declared as `[1]`, as in a model that was translated from Paddle 2. "
    "`--fix` corrects the type, and every type that follows from it. For an input it follows `shape` and "
    "`dtype`, and says so.",
    failing=_transpose("[1,0]", "2x3"),
    passing=_transpose("[1,0]", "3x2"),
)
SHAPE_CONFLICT = Rule(
    "shape-conflict",
    "error",
    "An op cannot work on these operands with these attributes, so Paddle is sure to fail. Their shapes or "
    "dtypes do not go together, an argument is out of range, or a size comes out negative.",
    failing=_transpose("[1,1]", "3x2"),
    passing=_transpose("[1,0]", "3x2"),
)
_MOST_REASONS = 3
_ALWAYS_TELLING = ("strides", "axis", "keepdim", "transpose_y")


def check_result_types(facts: Facts, signature: Signature) -> Iterator[FactProblem]:
    try:
        inferred = infer(facts, signature)
    except Conflict as conflict:
        named = conflict.attribute in facts.attribute_names
        part = Part("attribute", conflict.attribute) if named else Part("name")
        yield SHAPE_CONFLICT.problem(f"{_subject(facts, signature)}: {conflict}", part)
        return
    for index, (declared, actual) in enumerate(zip(facts.results, inferred, strict=True)):
        if not declared or not actual or declared is actual:
            continue
        is_wrong = not compatible(declared, actual)
        # Making an input's dim static or dynamic breaks nothing, but the rest of the program should follow.
        if is_wrong or facts.name == "pd_op.data":
            role = f" as `{signature.results[index].name}`" if index and signature.results else ""
            with_dtype = _dtypes(declared) != _dtypes(actual)
            given, written = (_shape(type, with_dtype) for type in (actual, declared))
            message = (
                f"{_subject(facts, signature)}{_reasons(facts, signature)} gives {given}{role}, not {written}"
            )
            problem = RESULT_TYPE_MISMATCH.problem(message, Part("result_type", index), Retype(actual))
            if facts.name == "pd_op.data" and (other := _attributes_for(declared, actual)):
                advice = f"; `--fix` follows the attributes. To keep this type, write {spell_entries(other)}"
                problem = problem._replace(message=message + advice).offering(SetAttributes(other))
            is_error = is_wrong and (facts.name == "pd_op.data" or not _is_old_scalar(declared, actual))
            yield problem if is_error else problem._replace(severity="warning")
            return  # the other results have the same cause


def _is_old_scalar(declared: Type, actual: Type) -> bool:
    """Whether a scalar is declared as [1], as before Paddle 2.5 and so in a translated `.pdmodel`."""
    is_scalar = isinstance(actual, DenseTensor) and not actual.dims
    return (
        is_scalar
        and isinstance(declared, DenseTensor)
        and declared.dims == (1,)
        and _dtypes(declared) is _dtypes(actual)
    )


def _attributes_for(declared: Type, actual: Type) -> tuple[tuple[str, Attribute], ...]:
    """What would make an input's attributes agree with its declared type."""
    if not isinstance(declared, ShapedType) or not isinstance(actual, ShapedType):
        return ()
    changed = {}
    for dtype, element in ELEMENT_TYPES.items():
        if element is declared.dtype and element is not actual.dtype:
            changed["dtype"] = from_plain("dtype", dtype)
    if declared.dims != actual.dims:
        changed["shape"] = from_plain("intarray", declared.dims)
    return tuple(changed.items())


def _dtypes(type: Type) -> object:
    if isinstance(type, Vector):
        return set(map(_dtypes, type.elements))
    return type.dtype if isinstance(type, ShapedType) else None


def _shape(type: Type, with_dtype: bool = False) -> str:
    if isinstance(type, Vector):
        return shortened(f"[{', '.join(_shape(element, with_dtype) for element in type.elements)}]", 100)
    return spell_dims(type.dims) if isinstance(type, ShapedType) and not with_dtype else str(type)


def _subject(facts: Facts, signature: Signature) -> str:
    shown = [
        _shape(type)
        for port, type in zip(signature.operands, facts.operands, strict=True)
        if not port.constant
        and port.name in signature.shape_arguments
        and isinstance(type, ShapedType | Vector)
    ]
    name = facts.name.partition(".")[2]
    return f"{name} of {' and '.join(shown[:2])}" if shown else name


def _reasons(facts: Facts, signature: Signature) -> str:
    """The constant operands, and the attributes that are not at their defaults."""
    attributes = facts.attributes
    reasons = [
        f"{port.name} {str(list(constant) if isinstance(constant, tuple) else constant).replace(' ', '')}"
        for port, constant in zip(signature.operands, facts.constants, strict=True)
        if port.constant and constant is not None and port.name in signature.shape_arguments
    ]
    for spec in signature.attributes:
        value = attributes[spec.name].plain()
        telling = value != spec.default if spec.default is not None else value not in (False, "", ())
        if (
            (telling or spec.name in _ALWAYS_TELLING)
            and spec.name in signature.shape_arguments
            and spec.name != "name"
        ):
            reasons.append(f"{spec.name} {spell_attribute(attributes[spec.name])}")
    shown = ", ".join(shortened(reason.replace("None", "?")) for reason in reasons[:_MOST_REASONS])
    return f" with {shown}" if shown else ""
