"""Rewrites Paddle's print in MLIR's generic syntax, line for line, with every attribute and type."""

import re
from functools import cache

from benchmarks.processes import Failure

_OP = re.compile(r' *\((.*?)\) = "([\w.]+)" \((.*?)\) \{(.*)\} : \((.*)\) -> ?(.*)')
# MLIR gives the types after the regions, so this serves only an `if` that takes and gives one boolean.
_IF = re.compile(r'\((%\w+)\) = "pd_op.if" \((%\w+)\) \{\} -> tensor<b> \{')
_END_OF_IF = "    }) : (tensor<i1>) -> tensor<i1>"
_ATTRIBUTE_TOKEN = re.compile(
    r'(?P<string>"(?:[^"\\]|\\.)*")|Place\((?P<place>.*?)\)|(?P<key>\w+):'
    r"|(?P<digits>-?\d+)(?P<exponent>e[-+]\d+)|[-\d][-+.\de]*|true|false|(?P<word>\w+)"
)
_TYPE_SPELLINGS = {
    "<<NULL TYPE>>": "none",
    "vec[": "tuple<",
    "]": ">",
    "-1x": "?x",
    "u8>": "ui8>",
    "xb>": "xi1>",
    "<b>": "<i1>",
}


def as_mlir(line: str) -> str:
    if line.startswith("{"):  # MLIR has no null operand, so one value stands for all of them
        return 'module { %null = "pir.null"() : () -> none' + line[1:]
    if line == "}" or line.startswith("//"):
        return line
    if line.startswith("    }"):
        return "    }, {" if "else" in line else line.replace("    }", _END_OF_IF)
    if line.endswith("{"):
        return _IF.sub(r'\1 = "pd_op.if"(\2) ({', line)
    op = _OP.fullmatch(line)
    if op is None:
        raise Failure(f"cannot rewrite this line for MLIR: {line}")
    results, name, operands, attributes, operand_types, result_types = op.groups()
    name = name.replace("builtin.", "pir.").replace("cf.", "pir.")  # MLIR has dialects of these names
    return (
        f"    {results}{' = ' if results else ''}"
        f'"{name}"({operands.replace("<<NULL VALUE>>", "%null")}) '
        f"{{{_attributes(attributes)}}} : ({_types(operand_types)}) -> ({_types(result_types)})"
    )


@cache
def _types(types: str) -> str:
    for paddles, mlirs in _TYPE_SPELLINGS.items():
        types = types.replace(paddles, mlirs)
    return types


@cache
def _attributes(attributes: str) -> str:
    return _ATTRIBUTE_TOKEN.sub(_attribute_token, attributes)


def _attribute_token(token: re.Match[str]) -> str:
    if token["key"]:
        return f"{token['key']}="
    if token["place"]:
        return f"#pd_op.place<{token['place']}>"
    if token["word"]:
        return f"#pd_op.enum<{token['word']}>"
    if token["exponent"]:  # MLIR's floats need a point
        return f"{token['digits']}.0{token['exponent']}"
    return token[0]
