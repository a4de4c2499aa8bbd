"""The `builtin` dialect: element types, dense tensors and plain constants."""

import math

from pirls.dialects.descriptors import AttributeKind, Dialect, Fields, TypeKind
from pirls.ir.types import DenseTensor, Vector

STORED_TENSOR: Fields = (
    ("dtype", "type"),
    ("dims", "ints"),
    ("layout", "str"),
    ("lod", "int_lists"),
    ("offset", "int"),
)


def spell_float(number: float) -> str:
    return "nan" if math.isnan(number) else f"{number:g}"


def spell_complex(number: complex) -> str:
    return f"real:{spell_float(number.real)} imag:{spell_float(number.imag)}"


def spell_bool(flag: bool) -> str:
    return "true" if flag else "false"


def spell_string(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _element(kind: str, keyword: str, dtype: str, size: int, title: str) -> TypeKind:
    return TypeKind(kind, title, "An element type.", keyword, dtype=dtype, size=size)


_TYPES = (
    _element("bool", "b", "bool", 1, "boolean"),
    _element("i8", "i8", "int8", 1, "8-bit integer"),
    _element("ui8", "u8", "uint8", 1, "8-bit unsigned integer"),
    _element("i16", "i16", "int16", 2, "16-bit integer"),
    _element("i32", "i32", "int32", 4, "32-bit integer"),
    _element("i64", "i64", "int64", 8, "64-bit integer"),
    _element("index", "index", "", 8, "index"),
    _element("f8e4m3fn", "f8e4m3fn", "float8_e4m3fn", 1, "8-bit float with 4 exponent bits"),
    _element("f8e5m2", "f8e5m2", "float8_e5m2", 1, "8-bit float with 5 exponent bits"),
    _element("bf16", "bf16", "bfloat16", 2, "16-bit brain float"),
    _element("f16", "f16", "float16", 2, "16-bit float"),
    _element("f32", "f32", "float32", 4, "32-bit float"),
    _element("f64", "f64", "float64", 8, "64-bit float"),
    _element("c64", "c64", "complex64", 8, "complex number of two 32-bit floats"),
    _element("c128", "c128", "complex128", 16, "complex number of two 64-bit floats"),
    TypeKind(
        "dtensor",
        "dense tensor",
        "A tensor with every element stored. A negative dim is unknown until run time.",
        "tensor",
        STORED_TENSOR,
        DenseTensor,
        port="tensor",
        noun="tensor",
        template="tensor<{1}x{f32}>",
    ),
    TypeKind(
        "vec",
        "vector",
        "Several values passed as one, each with its own type.",
        "vec",
        "types",
        Vector,
        template="vec[{tensor<f32>}]",
    ),
    TypeKind("null", "null type", "The type of an operand or result that is left out.", "<<NULL TYPE>>"),
    TypeKind(
        "undefined", "undefined type", "An element type that is not settled yet.", "undefined", has_json=False
    ),
)

_ATTRIBUTES = (
    AttributeKind("bool", "boolean", "True or false.", "true", "bool", spell_bool),
    AttributeKind("i32", "32-bit integer", "A signed integer.", "1", "int", str, "Int32"),
    AttributeKind("i64", "64-bit integer", "A signed integer.", "1", "int", str, "Int64"),
    AttributeKind("index", "index", "A 64-bit position.", "1", "int", str, "Index"),
    AttributeKind(
        "f32",
        "32-bit float",
        "JSON stores it widened to a double, and NaN or an infinity under `VD`.",
        "0.5",
        "float",
        spell_float,
        "Float",
    ),
    AttributeKind(
        "f64",
        "64-bit float",
        "JSON stores NaN or an infinity under `VD`.",
        "0.5",
        "float",
        spell_float,
        "Double",
    ),
    AttributeKind(
        "c64", "complex number", "Two 32-bit floats.", "real:1 imag:2", "complex", spell_complex, "Complex64"
    ),
    AttributeKind(
        "c128",
        "complex number",
        "Two 64-bit floats.",
        "real:1 imag:2",
        "complex",
        spell_complex,
        "Complex128",
    ),
    AttributeKind("str", "string", "UTF-8 text.", '"NCHW"', "str", spell_string, "String"),
    AttributeKind(
        "tensorname",
        "tensor name",
        "Names a tensor that is stored outside the program.",
        '"w_0"',
        "str",
        spell_string,
        "TensorName",
    ),
    AttributeKind("array", "array", "A list of attributes, each with its own id.", "[1,1]", "attributes"),
    AttributeKind("type", "type attribute", "A type used as a constant.", "tensor<4xi64>", "type"),
    AttributeKind(
        "pointer",
        "pointer",
        "An address in the process that built the program.",
        "0x7f4da4500540",
        None,
        str,
        "Pointer",
        has_json=False,
    ),
    AttributeKind(
        "null", "null attribute", "An attribute with no value.", "<#AttrNull>", None, lambda _: "<#AttrNull>"
    ),
)

BUILTIN = Dialect(
    "builtin",
    "0",
    "The core of PIR, which every program uses.",
    _TYPES,
    _ATTRIBUTES,
    attribute_kinds={"constant": {"value": "tensorname"}, "get_parameter": {"parameter_name": "str"}},
    op_explanations={
        "combine": "Packs its operands into one vector.",
        "constant": "A constant. When `value` is a tensor name, its data is stored with the weights.",
        "parameter": "A weight. The `.pdiparams` file holds the weights in the sorted order of their names.",
        "set_parameter": "Stores its operand in the named weight.",
        "shadow_output": "Makes its operand readable by name after the run.",
        "slice": "Takes the element at `index` from a vector.",
        "split": "Unpacks a vector into its elements.",
    },
    interfaces={
        "SideEffect": "It does more than compute its results, so it stays even when they are unused.",
        "ConstantLike": "Its result is known before the program runs.",
        "ImmutableLayout": "Layout passes leave its operands alone.",
        "SameOperandsShape": "All operands have one shape.",
        "SameOperandsAndResultShape": "All operands and results have one shape.",
        "SameOperandsElementType": "All operands have one element type.",
        "SameOperandsAndResultElementType": "All operands and results have one element type.",
        "SameOperandsAndResultType": "All operands and results have one type.",
        "SameTypeOperands": "All operands have one type.",
        "OneResult": "It has exactly one result.",
    },
)
