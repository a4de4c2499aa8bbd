"""What Paddle's print does not say, and reading therefore had to assume."""

from collections.abc import Iterator
from decimal import Decimal

from pirls.base.wording import counted
from pirls.dialects.pd_dist import default_dim_names
from pirls.dialects.releases import release_of_version
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Argument, Operation
from pirls.ir.problems import NAME, Part, Problem
from pirls.ir.types import (
    DenseTensor,
    DistTensor,
    SparseCooTensor,
    SparseCsrTensor,
    TensorArray,
    Type,
    Vector,
)
from pirls.text.linking.linker import Unit
from pirls.text.parsing.literals import INTEGER, Literal, Written

# For each thing that can be assumed: the rule, what is counted, and the message.
_FLOAT = ("rounded-float", "float", "Paddle prints six digits, so {} may have lost some")
_KIND = (
    "assumed-attribute-type",
    "attribute",
    "no signature gives the type of {}; assumed Int32 or Float. Write a tag, as in `(Int64)1`, to choose",
)
_LOOP = ("assumed-default", "loop", "Paddle prints no attributes on a `while`; assumed the defaults for {}")
_ARRAY = ("assumed-default", "tensor array", "Paddle prints no dims for a tensor array; assumed none for {}")
_SPARSE = (
    "assumed-default",
    "sparse tensor",
    "Paddle prints only part of a sparse type; assumed the rest for {}",
)
_MESH = ("assumed-default", "distributed tensor", "Paddle prints no mesh dim names; assumed d0, d1, … for {}")
_EMPTY = (
    "assumed-default",
    "result",
    "`tensor<0x…>` is empty or was never given a shape; assumed empty for {}",
)
_ELIDED = ("assumed-default", "op", "what `...` stands for is left out of {}")
_Assumed = tuple[str, str, str]


def assumptions(unit: Unit) -> Iterator[Problem]:
    """Warns of each kind of assumption once, at its first place."""
    yield from _about_program(unit)
    places: dict[_Assumed, list[tuple[Operation, Part]]] = {}
    for op in unit.program.walk():
        for assumed, part in _about_op(unit, op):
            # Text with a header is in the exact style, where what is left out is the default.
            if assumed is _KIND or unit.header is None:
                places.setdefault(assumed, []).append((op, part))
    for (rule, noun, message), found in places.items():
        first = " (the first is here)" if len(found) > 1 else ""
        yield Problem(rule, "warning", message.format(counted(len(found), noun) + first), *found[0])


def _about_program(unit: Unit) -> Iterator[Problem]:
    program = unit.program
    if unit.fits:
        name = release_of_version(program.version).name
        others = [release.name for release in unit.fits if release.name != name]
        reason = f"{', '.join(others)} would fit as well" if others else "its signatures fit best"
        message = f"the text does not say which Paddle printed it; assumed {name} ({reason})"
        yield Problem("assumed-release", "warning", message + ". Choose with --from-paddle", program.module)
    for value in program.scope.redefinitions:
        part = Part("argument", value) if isinstance(value, Argument) else NAME
        message = f"{value.label} is defined more than once; each use is taken to mean the latest definition"
        yield Problem("redefined-value", "warning", message, value.op, part)
    ops = program.block.ops
    if unit.header is None and ops and not any("stop_gradient" in op.attributes for op in program.walk()):
        message = "no op has `stop_gradient`, yet the program is assumed to be trainable"
        yield Problem("assumed-default", "warning", message, program.module)


def _about_op(unit: Unit, op: Operation) -> Iterator[tuple[_Assumed, Part]]:
    statement = unit.statements[op]
    kinds = unit.table.attribute_kinds(op.name)
    for name, written in statement.entries.values.items():
        is_text = isinstance(written, Literal) and written.form in ("string", "word")
        if is_text or name not in op.attributes:  # a broken op has none
            continue
        numbers = list(_numbers(written, op.attributes[name]))
        if not kinds.get(name) and any(isinstance(number, Literal) for number, _ in numbers):
            yield _KIND, Part("attribute", name)
        for number, kind in numbers:
            if isinstance(number, Literal) and kind[0] in "fc" and _may_be_rounded(number.value, kind):
                yield _FLOAT, Part("attribute", name)
    if statement.details.elided:
        yield _ELIDED, NAME
    if statement.details.form == "loop" and not statement.entries.values:
        yield _LOOP, NAME
    for index, result in enumerate(op.results):
        if (assumed := _about_type(result.type)) and (assumed, op.name) != (_EMPTY, "pd_op.full_int_array"):
            yield assumed, Part("result_type", index)


def _numbers(written: Written, attribute: Attribute) -> Iterator[tuple[Written, str]]:
    """Each number that has no tag, with the kind that it was given."""
    if not isinstance(written, Literal):
        return
    if written.form == "number":
        yield written, attribute.kind
    elif written.form == "complex":
        yield from ((Literal("number", part), attribute.kind) for part in written.value)
    elif written.form == "list" and attribute.kind == "array":
        for item, element in zip(written.value, attribute.value, strict=True):
            yield from _numbers(item, element)


def _may_be_rounded(text: str, kind: str) -> bool:
    number = Decimal(text)
    if not number.is_finite() or INTEGER.fullmatch(text):
        return False
    digits = len("".join(map(str, number.as_tuple().digits)).strip("0"))
    if digits > 6 or (digits < 6 and Decimal(float(text)) == number):
        return False
    # A double such as 0.1 may be a widened float, which prints the same.
    return kind in ("f64", "c128") or digits >= 4


def _about_type(type: Type | None) -> _Assumed | None:
    if isinstance(type, Vector):
        return next(filter(None, map(_about_type, type.elements)), None)
    if isinstance(type, DenseTensor):
        return _EMPTY if type.dims == (0,) else None
    if isinstance(type, SparseCooTensor | SparseCsrTensor):
        return _SPARSE
    if isinstance(type, DistTensor):
        shape, _, names = type.dist.value[0].value
        return _MESH if names == default_dim_names(shape) else None
    return _ARRAY if isinstance(type, TensorArray) else None
