"""Ops whose operands and results do not fit their signatures."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pirls.analysis.facts import Facts
from pirls.base.caches import content_cache
from pirls.base.wording import counted, shortened
from pirls.dialects import catalog
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import PORT_KINDS
from pirls.dialects.releases import RELEASES
from pirls.dialects.signatures import Port, Signature
from pirls.dialects.undescribed import port_counts
from pirls.ir.problems import NAME, Part
from pirls.ir.types import NULL_TYPE, OpaqueType, SimpleType, TensorArray, Type, Vector
from pirls.lint.examples import RELU, chain
from pirls.lint.rule import FactProblem, Rule
from pirls.lint.rules.attributes import check_attributes
from pirls.lint.rules.ids import check_ids
from pirls.lint.rules.op_names import check_op_name

_ADD_N = chain(
    '(%1) = "builtin.combine" (%0) {} : (tensor<2xf32>) -> vec[tensor<2xf32>]',
    '(%2) = "pd_op.add_n" (%1) {} : (vec[tensor<2xf32>]) -> tensor<2xf32>',
)

OPERAND_COUNT = Rule(
    "operand-count",
    "error",
    "An op has more or fewer operands than its signature. "
    "An optional operand that is left out keeps its place, as `<<NULL VALUE>>`.",
    failing=RELU.replace("relu", "add"),
    passing=chain('(%1) = "pd_op.add" (%0, %0) {} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>'),
)
RESULT_COUNT = Rule(
    "result-count",
    "error",
    "An op has more or fewer results than its signature.",
    failing=RELU.replace("(%1)", "(%1, %2)") + ", tensor<2xf32>",
    passing=RELU,
)
WRONG_KIND = Rule(
    "wrong-kind",
    "error",
    "An operand or result is another kind of value than the op's signature names, "
    "such as one tensor in place of a vector of tensors.",
    failing=_ADD_N.replace("(%1) {} : (vec[tensor<2xf32>])", "(%0) {} : (tensor<2xf32>)"),
    passing=_ADD_N,
)
NULL_OPERAND = Rule(
    "null-operand",
    "error",
    "An operand is the null value, but is not optional.",
    failing=RELU.replace("(%0) {} : (tensor<2xf32>)", "(<<NULL VALUE>>) {} : (<<NULL TYPE>>)"),
    passing=RELU,
)

_KIND_NAMES = {port: kind.noun or kind.title for port, kind in PORT_KINDS.items()}
_Role = Literal["operand", "result"]


def check_signature(facts: Facts, table: OpTable) -> Iterator[FactProblem]:
    if misspelled := [*check_ids(facts)]:
        yield from misspelled
    elif signature := table.signature(facts.name):
        yield from check_counts(facts, signature, table) or _check_kinds(facts, signature)
        yield from check_attributes(
            facts.name, facts.attribute_names, facts.attribute_values, signature, table
        )
    elif problem := check_op_name(facts.name, table, lambda name: _fits(facts._replace(name=name), table)):
        yield problem


def _fits(facts: Facts, table: OpTable) -> bool:
    return not any(check_signature(facts, table))


def _takes(signature: Signature | None, counts: tuple[int, int]) -> bool:
    return signature is not None and all(
        expected in (None, found) for expected, found in zip(port_counts(signature), counts, strict=True)
    )


def check_counts(facts: Facts, signature: Signature, table: OpTable) -> list[FactProblem]:
    operands, results = port_counts(signature)
    for rule, noun, verb, ports, expected, found, part in (
        (OPERAND_COUNT, "operand", "takes", signature.operands, operands, facts.operands, Part("operands")),
        (RESULT_COUNT, "result", "gives", signature.results, results, facts.results, Part("results")),
    ):
        if expected is not None and expected != len(found):
            names = f" ({shortened(', '.join(port.name for port in ports), 120)})" if ports else ""
            message = f"`{facts.name}` {verb} {counted(expected, noun)}{names}, not {len(found)}"
            return [rule.problem(message + _elsewhere(facts, table), part if found else NAME)]
    return []


def _elsewhere(facts: Facts, table: OpTable) -> str:
    fitting = [
        release.name
        for release in RELEASES
        if _takes(catalog.lookup(facts.name, release), (len(facts.operands), len(facts.results)))
    ]
    return f", in Paddle {table.release.name}; this would fit {', '.join(fitting)}" if fitting else ""


def _check_kinds(facts: Facts, signature: Signature) -> Iterator[FactProblem]:
    if not signature.described:
        return
    for index in facts.null_operands:
        port = signature.operands[index]
        if not port.optional:
            message = f"`{facts.name}` needs a value for `{port.name}`, which is not optional"
            yield NULL_OPERAND.problem(message, Part("operand", index))
    yield from _wrong_kinds(facts.name, "operand", signature.operands, facts.operands)
    yield from _wrong_kinds(facts.name, "result", signature.results, facts.results)


def _wrong_kinds(
    name: str, role: _Role, ports: Sequence[Port], types: Sequence[Type | None]
) -> Iterator[FactProblem]:
    for index, (port, type) in enumerate(zip(ports, types, strict=True)):
        if type and not _holds(port, type):
            kind = _KIND_NAMES.get(port.kind.removesuffix("[]"), "tensor")
            expected = f"a vector of {kind}s" if port.kind.endswith("[]") else f"a {kind}"
            message = f"{role} `{port.name}` of `{name}` must be {expected}, not {shortened(str(type))}"
            yield WRONG_KIND.problem(message, Part("operand" if role == "operand" else "result_type", index))


@content_cache(4096)
def _holds(port: Port, type: Type) -> bool:
    if type is NULL_TYPE or isinstance(type, OpaqueType):
        return True
    if isinstance(type, Vector):
        takes_vector = port.kind.endswith("[]") or port.constant == "intarray"
        return takes_vector and all(_is_of_kind(port, element) for element in type.elements)
    return not port.kind.endswith("[]") and _is_of_kind(port, type)


def _is_of_kind(port: Port, type: Type) -> bool:
    """Whether one type suits a port. Where a signature says "tensor", Paddle passes any sort, or an array."""
    if type is NULL_TYPE or isinstance(type, OpaqueType):
        return True
    if port.kind.startswith("tensor_array"):
        return isinstance(type, TensorArray)
    return not isinstance(type, SimpleType | Vector)
