"""Turn what the probe reports into catalog entries."""

from pathlib import Path
from typing import Any

from op_catalog.defaults import declared_defaults, evaluate, relatives, stored

Entry = dict[str, Any]

# The fields of an entry in writing order, with the values that need no writing.
BLANK: Entry = {
    "described": True,
    "operands": [],
    "attributes": {},
    "results": [],
    "inplace": [],
    "shape_function": "",
    "shape_arguments": [],
    "traits": [],
    "interfaces": [],
}
PORT_KINDS = {
    "DenseTensorType": "tensor",
    "VectorType<DenseTensorType>": "tensor[]",
    "SelectedRowsType": "selected_rows",
    "DenseTensorArrayType": "tensor_array",
    "VectorType<DenseTensorArrayType>": "tensor_array[]",
    "SparseCooTensorType": "sparse_coo",
    "SparseCsrTensorType": "sparse_csr",
    "IntArrayAttribute": "tensor intarray",
    "ScalarAttribute": "tensor scalar",
}
ATTRIBUTE_KINDS = {
    "BoolAttribute": "bool",
    "Int32Attribute": "i32",
    "Int64Attribute": "i64",
    "FloatAttribute": "f32",
    "DoubleAttribute": "f64",
    "StrAttribute": "str",
    "DataTypeAttribute": "dtype",
    "PlaceAttribute": "place",
    "DataLayoutAttribute": "layout",
    "IntArrayAttribute": "intarray",
}
# Paddle stores a Scalar as a plain number of the signature's data type.
SCALAR_KINDS = {
    "float": "f32",
    "double": "f64",
    "int": "i32",
    "int64_t": "i64",
    "std::vector<Scalar>": "f64[]",
}
# tensorrt_engine declares bare arrays. These are the elements that its Build function stores.
BARE_ARRAYS = {
    "input_names": "str[]",
    "output_names": "str[]",
    "outputs_rank": "i32[]",
    "outputs_dtype": "dtype[]",
    "dynamic_shape_names": "str[]",
    "dynamic_shape_lens": "i32[]",
    "min_input_shape_vector": "i32[]",
    "max_input_shape_vector": "i32[]",
    "opt_input_shape_vector": "i32[]",
    "refit_param_names": "str[]",
    "refit_param_names2trt_names": "str[]",
}


def entries_of(report: dict[str, Any]) -> dict[str, Entry]:
    """Return an entry for each op in the probe's report."""
    declared = declared_defaults(Path(report["include"]))
    entries = {}
    for op in report["ops"]:
        try:
            entries[op["name"]] = _entry(op, declared)
        except (KeyError, ValueError) as error:
            raise ValueError(f"{op['name']} uses what the generator lacks: {error}") from error
    return entries


def _entry(op: dict[str, Any], declared: dict[str, dict[str, str]]) -> Entry:
    entry = BLANK | {"traits": op["traits"], "interfaces": op["interfaces"]}
    signature = op["signature"]
    # Some dist_op ops have a placeholder signature, whose ports have no name or type.
    if not signature or not all(name for name, *_ in signature["operands"]):
        return entry | {"described": False}
    return entry | {
        "operands": [_port(*operand[:3]) for operand in signature["operands"]],
        "attributes": _attributes(op["name"], signature, declared),
        "results": [_port(*result) for result in signature["results"]],
        "inplace": signature["inplace"],
        "shape_function": signature["shape_function"],
        "shape_arguments": [name for name in signature["shape_arguments"] if name],
    }


def _unqualified(cpp_type: str) -> str:
    return cpp_type.replace("paddle::dialect::", "").replace("pir::", "")


def _port(name: str, cpp_type: str, optional: bool, intermediate: bool = False) -> str:
    flags = " optional" * optional + " intermediate" * intermediate
    return f"{name} {PORT_KINDS[_unqualified(cpp_type)]}{flags}"


def _attributes(op: str, signature: dict[str, Any], declared: dict[str, dict[str, str]]) -> dict[str, Any]:
    expressions: dict[str, str] = {}
    for relative in relatives(op):
        expressions = declared.get(relative, {}) | expressions
    onednn_defaults = dict(signature["extra_defaults"])
    attributes = {}
    for name, cpp_type, data_type in signature["attributes"]:
        is_scalar = "ScalarAttribute" in cpp_type
        kind = SCALAR_KINDS[data_type] if is_scalar else _kind(name, _unqualified(cpp_type))
        default = None
        if onednn_defaults.get(name) is not None:
            default = stored(onednn_defaults[name], kind)
        elif name in expressions:
            default = evaluate(expressions[name], kind)
        attributes[f"{name} {kind}" + " scalar" * is_scalar] = default
    return attributes


def _kind(name: str, cpp_type: str) -> str:
    if cpp_type == "ArrayAttribute":
        return BARE_ARRAYS[name]
    if cpp_type.startswith("ArrayAttribute<"):
        return ATTRIBUTE_KINDS[cpp_type.removeprefix("ArrayAttribute<").removesuffix(">")] + "[]"
    return ATTRIBUTE_KINDS[cpp_type]
