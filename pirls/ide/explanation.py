"""Describes a rule, an op, a type or an attribute, given only its name."""

from pirls.base.findings import Error
from pirls.base.suggestions import Suggestion, alike
from pirls.dialects import catalog
from pirls.dialects.descriptors import AttributeKind, TypeKind
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import ATTRIBUTES_BY_ID, DIALECTS, TYPES_BY_ID, dialect_of, op_name_of
from pirls.dialects.releases import RELEASES
from pirls.ide.constants import describe_kind
from pirls.ide.description import Code, Description, literal
from pirls.ide.ops import describe_op
from pirls.lint.rule import Rule, all_rules
from pirls.lint.rules.reading import CONVERSION_RULES

_KINDS: list[tuple[str, TypeKind | AttributeKind]] = [*TYPES_BY_ID.items(), *ATTRIBUTES_BY_ID.items()]


def explain(name: str, table: OpTable) -> Description:
    """A name may lack its dialect. Raises `Error` if it means nothing."""
    name = name.strip().strip('"')
    if rule := all_rules().get(name):
        return [f"{literal(name)} ({standing_of(rule)})", *describe_rule(rule)]
    if kinds := [kind for id, kind in _KINDS if name in (id, _bare(id))]:
        return [block for kind in kinds for block in describe_kind(kind)]
    known = {*table.declared, *(op for release in RELEASES for op in catalog.op_names(release))}
    known.update(f"{d.name}.{op}" for d in DIALECTS.values() for op in d.op_explanations)
    full_name = op_name_of(name)
    dialect = dialect_of(full_name)
    if full_name in known or table.signature(full_name) or (dialect and dialect.open and _bare(full_name)):
        return describe_op(full_name, table)
    if ops := sorted((op for op in known if _bare(op) == name), key=_commonest_first):
        others = [f"See also {', '.join(map(literal, ops[1:]))}."] if ops[1:] else []
        return [*describe_op(ops[0], table), *others]
    raise Error(f"{literal(name)} is no rule, op, type id or attribute id{_advice(name, known)}")


def _bare(name: str) -> str:
    return name.partition(".")[2]


def _commonest_first(op: str) -> tuple[bool, str]:
    return not op.startswith("pd_op."), op


def _advice(name: str, ops: set[str]) -> str:
    """Names are compared without their dialects, which would make all of one dialect look alike."""
    meant = {_bare(op): op for op in sorted(ops, key=_commonest_first, reverse=True)}
    meant |= {_bare(id) or id: id for id, _ in _KINDS} | {rule: rule for rule in all_rules()}
    close = alike((_bare(name) or name).lower(), meant, 3, 0.7)
    return Suggestion(tuple(literal(meant[each]) for each in close)).advice(quote="")


def standing_of(rule: Rule) -> str:
    return f"{rule.severity}, only when converting" if rule in CONVERSION_RULES else rule.severity


def describe_rule(rule: Rule) -> Description:
    if not rule.failing:
        return [rule.explanation]
    return [rule.explanation, "Failing:", _example(rule.failing), "Passing:", _example(rule.passing)]


def _example(text: str) -> Code:
    shown = text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return Code("json" if text.startswith('{"') else "text", shown.strip("\n"))
