"""Attributes that are missing, unknown, of the wrong type, or outside their enumeration."""

from collections.abc import Iterable, Iterator, Sequence

from pirls.base.caches import content_cache
from pirls.base.suggestions import Suggestion, suggest
from pirls.base.wording import shortened
from pirls.dialects import catalog
from pirls.dialects.defaults import default_of
from pirls.dialects.enumerations import allowed_values, is_allowed
from pirls.dialects.op_table import PARAMETER_FLAGS, PARAMETER_RESULT_FLAGS, RESULT_ATTRIBUTES, OpTable
from pirls.dialects.releases import RELEASES
from pirls.dialects.signatures import AttributeSpec, Signature
from pirls.dialects.spelling import exact_string, spell_attribute
from pirls.dialects.undescribed import required_attributes
from pirls.ir.attributes import Attribute
from pirls.ir.problems import NAME, AddAttributes, Part, Rename
from pirls.lint.rule import FactProblem, Rule


def _example(op: str, attributes: str) -> str:
    tensor = "tensor<1x4x2x2xf32>"
    data = 'dtype:float32,name:"x",place:Place(cpu),shape:[1,4,2,2]'
    return (
        f'(%0) = "pd_op.data" () {{{data}}} : () -> {tensor}\n'
        f'(%1) = "pd_op.{op}" (%0) {{{attributes}}} : ({tensor}) -> {tensor}'
    )


MISSING_ATTRIBUTE = Rule(
    "missing-attribute",
    "error",
    "An op lacks an attribute of its signature. Paddle fills in defaults when it builds an op, "
    "but not when it loads one. `--fix` adds those that have a default in Paddle, and leaves the "
    "error for the others. It adds none to an op that has an unknown attribute, since that may hold the "
    "value under another name. An editor then offers the defaults, and a new name where one fits.",
    failing=_example("log_softmax", ""),
    passing=_example("log_softmax", "axis:-1"),
)
MISSPELLED_ATTRIBUTE = Rule(
    "misspelled-attribute",
    "error",
    "An op lacks an attribute, and has an unknown one with nearly that name. `--fix` renames it.",
    failing=_example("log_softmax", "axsi:-1"),
    passing=_example("log_softmax", "axis:-1"),
)
UNKNOWN_ATTRIBUTE = Rule(
    "unknown-attribute",
    "warning",
    "An op has an attribute that is not in its signature. Its kernel ignores it.",
    failing=_example("log_softmax", "axis:-1,temperature:2"),
    passing=_example("log_softmax", "axis:-1"),
)
ATTRIBUTE_TYPE = Rule(
    "attribute-type",
    "error",
    "An attribute has another type than the op's signature gives it. Paddle does not convert between types, "
    "not even between integers of two widths. `stop_gradient` and `persistable` are arrays, with a flag for "
    "each result. A bare `persistable` is only a warning, except on a parameter.",
    failing=_example("log_softmax", 'axis:"last"'),
    passing=_example("log_softmax", "axis:-1"),
)
ATTRIBUTE_VALUE = Rule(
    "attribute-value",
    "error",
    "A string attribute, such as `data_format` or `pooling_type`, has a value that the op does not know.",
    failing=_example("channel_shuffle", 'data_format:"NCWH",groups:2'),
    passing=_example("channel_shuffle", 'data_format:"NCHW",groups:2'),
)

_WITH_UNLISTED_ATTRIBUTES = ("onednn_op.", "py_op.", "custom_engine.", "pd_op.tensorrt_engine")
_NUMBERS = ("bool", "i32", "i64", "index", "f32", "f64", "c64", "c128", "scalar")
_KIND_NAMES = {
    "bool": "bool",
    "i32": "Int32",
    "i64": "Int64",
    "index": "Index",
    "f32": "Float",
    "f64": "Double",
    "c64": "Complex64",
    "c128": "Complex128",
    "str": "string",
    "tensorname": "tensor name",
    "intarray": "IntArray",
    "scalar": "Scalar",
}


@content_cache(4096)  # ops of many shapes have the same attributes
def check_attributes(
    op_name: str, names: tuple[str, ...], values: tuple[Attribute, ...], signature: Signature, table: OpTable
) -> tuple[FactProblem, ...]:
    return tuple(_problems(op_name, dict(zip(names, values, strict=True)), signature, table))


def unknown_attributes(op_name: str, names: Iterable[str], table: OpTable) -> list[str]:
    """The names that are neither the op's own nor the bookkeeping that Paddle puts on any op."""
    known = table.attribute_kinds(op_name)
    return [name for name in names if name not in known and name != "op_dist_attr"]


def lists_all_attributes(op_name: str, signature: Signature) -> bool:
    return signature.described and not op_name.startswith(_WITH_UNLISTED_ATTRIBUTES)


def _problems(
    op_name: str, attributes: dict[str, Attribute], signature: Signature, table: OpTable
) -> Iterator[FactProblem]:
    specs = required_attributes(signature)
    missing = {spec.name: spec for spec in specs if spec.name not in attributes}
    unexplained = []
    for name in unknown_attributes(op_name, attributes, table):
        part = Part("attribute_name", name)
        message = f"`{op_name}` has no attribute `{shortened(name)}`"
        elsewhere = _releases_with(op_name, name)
        meant = suggest(name, missing, cutoff=0.6) if missing else Suggestion()
        if meant.names and not elsewhere:
            spec = missing.pop(meant.names[0])
            problem = MISSPELLED_ATTRIBUTE.problem(message + meant.advice(), part)
            if len(meant.names) == 1 and (meant.close or _fits(spec, attributes[name])):
                yield problem._replace(fix=Rename(spec.name))
                continue
            yield problem.offering(*map(Rename, meant.names))
        elif lists_all_attributes(op_name, signature):
            where = f" in Paddle {table.release.name}; it is in {', '.join(elsewhere)}" if elsewhere else ""
            heirs = tuple(spec.name for spec in missing.values() if _could_hold(spec, attributes[name]))
            absent = sorted(table.attribute_kinds(op_name).keys() - attributes.keys())
            meant = Suggestion(heirs) if len(heirs) == 1 else suggest(name, absent, cutoff=0.85)
            problem = UNKNOWN_ATTRIBUTE.problem(message + (where or meant.advice()), part)
            yield problem.offering(*map(Rename, meant.names))
        unexplained.append(name)
    if missing:
        yield _missing(op_name, [*missing.values()], unexplained, table)
    for spec in specs:
        if spec.name in attributes:
            yield from _check_value(op_name, spec, attributes[spec.name])
    own = {spec.name for spec in specs}
    yield from _check_flags(op_name, {name: held for name, held in attributes.items() if name not in own})


def _check_flags(op_name: str, attributes: dict[str, Attribute]) -> Iterator[FactProblem]:
    is_parameter = op_name == "builtin.parameter"
    for name in (*PARAMETER_FLAGS, *PARAMETER_RESULT_FLAGS) if is_parameter else RESULT_ATTRIBUTES:
        if (flags := attributes.get(name)) is None:
            continue
        if flags.kind == "array" and (not is_parameter or [flag.kind for flag in flags.value] == ["bool"]):
            continue
        wanted = "[true] or [false]" if is_parameter else "an array with a bool for each result, like [false]"
        message = f"`{name}` of `{op_name}` must be {wanted}, not {_describe(flags, '')}"
        problem = ATTRIBUTE_TYPE.problem(message, Part("attribute", name))
        yield problem if is_parameter or name == "stop_gradient" else problem._replace(severity="warning")


def _releases_with(op_name: str, attribute: str) -> list[str]:
    return [
        release.name
        for release in RELEASES
        if (other := catalog.lookup(op_name, release)) and any(s.name == attribute for s in other.attributes)
    ]


def _missing(
    op_name: str, specs: Sequence[AttributeSpec], unknown: Sequence[str], table: OpTable
) -> FactProblem:
    defaults = {spec.name: default for spec in specs if (default := default_of(op_name, spec))}
    listed = ", ".join(
        f"`{spec.name}`"
        + (f" (default {spell_attribute(defaults[spec.name])})" if spec.name in defaults else "")
        for spec in specs
    )
    message = f"`{op_name}` lacks the attribute{'s' * (len(specs) > 1)} {listed}"
    having = {release for spec in specs for release in _releases_with(op_name, spec.name)}
    if 0 < len(having) < len(RELEASES):
        message += f", which Paddle {table.release.name} needs"
    fix = AddAttributes(tuple(defaults.items())) if defaults else None
    if fix and unknown:
        message += f"; a default may be wrong, since the op has the unknown `{shortened(unknown[0])}`"
        return MISSING_ATTRIBUTE.problem(message).offering(fix)
    return MISSING_ATTRIBUTE.problem(message, NAME, fix)


def _check_value(op_name: str, spec: AttributeSpec, attribute: Attribute) -> Iterator[FactProblem]:
    part = Part("attribute", spec.name)
    subject = f"`{spec.name}` of `{op_name}`"
    if attribute.kind == "null":
        wanted = _a(_kind_name(spec.kind)) if spec.kind else "a value"
        yield ATTRIBUTE_TYPE.problem(f"{subject} is not filled in; it needs {wanted}", part)
    elif not _fits(spec, attribute):
        found = _describe(attribute, spec.kind)
        yield ATTRIBUTE_TYPE.problem(f"{subject} must be {_a(_kind_name(spec.kind))}, not {found}", part)
    elif attribute.kind == "str" and not is_allowed(op_name, spec.name, attribute.value):
        *others, last = map(exact_string, allowed_values(op_name, spec.name) or ())
        found = shortened(exact_string(attribute.value))
        yield ATTRIBUTE_VALUE.problem(f"{subject} must be {', '.join(others)} or {last}, not {found}", part)


def _fits(spec: AttributeSpec, attribute: Attribute) -> bool:
    if spec.kind.endswith("[]"):
        element = spec._replace(kind=spec.kind[:-2])
        return attribute.kind == "array" and all(_fits(element, each) for each in attribute.value)
    if spec.is_scalar or spec.kind == "scalar":
        return attribute.kind in _NUMBERS
    return spec.kind in ("", attribute.kind)


def _could_hold(spec: AttributeSpec, attribute: Attribute) -> bool:
    """Whether the value fits, widths aside: text gives narrow kinds to numbers that no signature names."""
    if spec.kind.endswith("[]") or spec.kind == "intarray":
        element = spec._replace(kind="i64" if spec.kind == "intarray" else spec.kind[:-2])
        if attribute.kind == "array":
            return all(_could_hold(element, each) for each in attribute.value)
    widened = {"i32": ("i64", "f32", "f64"), "f32": ("f64",)}.get(attribute.kind, ())
    return spec.kind in widened or _fits(spec, attribute)


def _kind_name(kind: str) -> str:
    return f"array of {_kind_name(kind[:-2])}" if kind.endswith("[]") else _KIND_NAMES.get(kind, kind)


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiouAEIOU' else 'a'} {noun}"


def _describe(attribute: Attribute, expected: str) -> str:
    if attribute.kind == "array" and expected.endswith("[]"):
        odd = next(each for each in attribute.value if each.kind != expected[:-2])
        return f"one that holds {_describe(odd, '')}"
    noun = "" if attribute.kind in ("opaque", "null") else f"the {_kind_name(attribute.kind)} "
    return noun + shortened(spell_attribute(attribute))
