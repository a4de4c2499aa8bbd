"""Attribute defaults, which only the C++ declarations in the wheel's headers give."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

OP_HEADERS = "paddle/fluid/pir/dialect/operator/ir"
OP_NAME = re.compile(r'name\(\) \{\s*return "(\w+\.\w+)";\s*\}')
BUILD = re.compile(r"static void Build\(([^;]*)\);")
DEFAULT = re.compile(r'(\w+)\s*=\s*("[^"]*"|\{[^}]*\}|[^,]+)')
NUMBER = r"(-?[0-9.]+(?:e[-+]?[0-9]+)?)([fL]?)"
CONSTANTS = {"true": True, "false": False, "INT64_MAX": 2**63 - 1}
PLACES = {"{}": [0, 0, ""], "phi::CPUPlace()": [1, 0, ""]}


def declared_defaults(include: Path) -> dict[str, dict[str, str]]:
    """Map each op to the C++ expressions that its `Build` functions default their arguments to."""
    found: dict[str, dict[str, str]] = {}
    for header in sorted((include / OP_HEADERS).glob("*.h")):
        _, *parts = OP_NAME.split(re.sub(r"// .*", "", header.read_text(encoding="utf-8")))
        for op, body in zip(parts[::2], parts[1::2], strict=True):
            found[op] = {
                name: expression.strip()
                for arguments in BUILD.findall(body)
                for name, expression in DEFAULT.findall(arguments)
            }
    return found


def relatives(op: str) -> Iterator[str]:
    """Yield the op, then those that it is a oneDNN, in-place or gradient variant of."""
    yield op
    plain = "pd_op." + op.partition(".")[2]
    yield plain
    yield plain.removesuffix("_")
    forward = re.sub(r"(_double|_triple)?(_grad)+(?=(_sp|_sr)?$)", "", plain.removesuffix("_"))
    yield forward
    yield forward + "_"


def evaluate(expression: str, kind: str) -> Any:
    """Return the value of a C++ default as it is stored in an attribute of this kind."""
    if kind == "place" and expression in PLACES:
        return PLACES[expression]
    if kind == "dtype" and (match := re.fullmatch(r"phi::DataType::(\w+)", expression)):
        return "Undefined(ALL_DTYPE)" if match[1] == "UNDEFINED" else match[1].lower()
    if kind == "str" and (match := re.fullmatch(r'"([^"\\]*)"', expression)):
        return match[1]
    if kind.endswith("[]") or kind == "intarray":
        if match := re.fullmatch(r"\{(.*)\}", expression):
            items = filter(None, map(str.strip, match[1].split(",")))
            return [evaluate(item, element_kind(kind)) for item in items]
    elif kind in ("bool", "i32", "i64", "f32", "f64"):
        return stored(_number(expression), kind)
    raise ValueError(f"cannot read the default {expression} as {kind}")


def element_kind(kind: str) -> str:
    return "i64" if kind == "intarray" else kind.removesuffix("[]")


def stored(value: Any, kind: str) -> Any:
    """Convert a value as C++ would. An f32 is widened again, as in Paddle's JSON."""
    if isinstance(value, list):
        return [stored(item, element_kind(kind)) for item in value]
    if kind == "f32":
        return struct.unpack("f", struct.pack("f", value))[0]
    return {"bool": bool, "i32": int, "i64": int, "f64": float, "str": str}[kind](value)


def _number(expression: str) -> float:
    if expression in CONSTANTS:
        return CONSTANTS[expression]
    if match := re.fullmatch(r"\((\d+) << (\d+)\) - (\d+)", expression):
        return (int(match[1]) << int(match[2])) - int(match[3])
    if match := re.fullmatch(rf"{NUMBER}(?:/(\d+))?", expression):
        digits, suffix, divisor = match.groups()
        if re.fullmatch(r"-?\d+", digits) and not divisor:
            return int(digits)
        return float(stored(float(digits) / int(divisor or 1), "f32" if suffix == "f" else "f64"))
    raise ValueError(f"cannot read the default {expression} as a number")
