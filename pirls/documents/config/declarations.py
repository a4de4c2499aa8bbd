"""A project's own ops, as the `ops` table of its configuration declares them."""

import re
from collections import Counter

from pirls.base.suggestions import did_you_mean
from pirls.base.wording import shortened
from pirls.dialects import registry
from pirls.dialects.op_table import Declarations, without_hash
from pirls.dialects.signatures import AttributeSpec, Port, Signature
from pirls.documents.config.toml_values import Invalid, choice, string, strings, table

_ELEMENT_KINDS = [kind for kind in registry.ATTRIBUTE_KINDS if kind not in ("array", "null", "opaque")]
ATTRIBUTE_KINDS = (*_ELEMENT_KINDS, *(f"{kind}[]" for kind in _ELEMENT_KINDS), "any")
# How an op's C++ registration spells them.
_CPP_TYPES = {"int": "i32", "int64_t": "i64", "float": "f32", "double": "f64", "std::string": "str"}
_CPP_TYPES |= {f"std::vector<{name}>": f"{kind}[]" for name, kind in _CPP_TYPES.items()}
_PORT = re.compile(r"([\w@.]+)(?: *: *(\w+))?(\[\])?(\?)?")


def is_declarable(op_name: str) -> bool:
    dialect = registry.dialect_of(op_name)
    return bool(re.fullmatch(r"\w+\.\S+", op_name)) and (dialect is None or dialect.open)


def read_declarations(value: object) -> Declarations:
    signatures = tuple(_signature(name, entry) for name, entry in table(value, "ops").items())
    _require_distinct([signature.name for signature in signatures], "ops")
    return signatures


def _signature(name: str, value: object) -> Signature:
    key = f'ops."{shortened(name)}"'
    if "." not in name:
        raise Invalid(f'`{key}` needs a dialect and a name, in quotes, as in [ops."custom_op.my_relu"]')
    if not is_declarable(name):
        raise Invalid(f"`{key}` cannot be declared: only ops outside Paddle's own dialects can")
    entry = table(value, key)
    for field in entry:
        choice(field, ("inputs", "attributes", "outputs", "inplace"), "key", key)
    operands = _ports(entry.get("inputs", []), f"{key}.inputs")
    results = _ports(entry.get("outputs", []), f"{key}.outputs")
    attributes = _attributes(entry.get("attributes", {}), f"{key}.attributes")
    inplace = _pairs(entry.get("inplace", {}), f"{key}.inplace", operands, results)
    return Signature(without_hash(name), operands, attributes, results, inplace)


def _ports(value: object, key: str) -> tuple[Port, ...]:
    ports = []
    for written in strings(value, key):
        match = _PORT.fullmatch(written)
        if match is None:
            raise Invalid(f'`{shortened(written)}` in `{key}` must look like "x", "x?", "x[]" or "x[]?"')
        kind = choice(match[2] or "tensor", tuple(registry.PORT_KINDS), "kind", key)
        ports.append(Port(match[1], kind + (match[3] or ""), optional=bool(match[4])))
    _require_distinct([port.name for port in ports], key)
    return tuple(ports)


def _attributes(value: object, key: str) -> tuple[AttributeSpec, ...]:
    specs = []
    for name, written in table(value, key).items():
        place = f"{key}.{shortened(name)}"
        kind = string(written, place)
        if meant := _CPP_TYPES.get(kind):
            raise Invalid(f"unknown type `{kind}` in `{place}`{did_you_mean(meant)}")
        choice(kind, ATTRIBUTE_KINDS, "type", place)
        specs.append(AttributeSpec(name, "" if kind == "any" else kind))
    return tuple(specs)


def _pairs(
    value: object, key: str, operands: tuple[Port, ...], results: tuple[Port, ...]
) -> tuple[tuple[str, str], ...]:
    inputs, outputs = [port.name for port in operands], [port.name for port in results]
    return tuple(
        (
            choice(output, outputs, "output", key),
            choice(string(input, f"{key}.{output}"), inputs, "input", key),
        )
        for output, input in table(value, key).items()
    )


def _require_distinct(names: list[str], key: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise Invalid(f"`{key}` has `{shortened(name)}` more than once")
