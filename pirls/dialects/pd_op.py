"""The `pd_op` dialect: Paddle's operators, and the types and attributes that they add."""

from pirls.dialects.builtin import STORED_TENSOR, spell_bool, spell_complex, spell_float
from pirls.dialects.descriptors import AttributeKind, Dialect, TypeKind
from pirls.ir.types import ANY_LAYOUT, SelectedRows, SparseCooTensor, SparseCsrTensor, TensorArray

UNDEFINED_DTYPE = "Undefined(ALL_DTYPE)"
DTYPES = (
    *("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"),
    *("float8_e4m3fn", "float8_e5m2", "bfloat16", "float16", "float32", "float64"),
    *("complex64", "complex128", "pstring", UNDEFINED_DTYPE),
)
LAYOUTS = (
    *("NCHW", "NHWC", "NCDHW", "NDHWC", "ONEDNN", "STRIDED"),
    *("SPARSE_COO", "SPARSE_CSR", "PSTRING_UNION", ANY_LAYOUT),
)
PLACES = {0: "undefined", 1: "cpu", 2: "gpu", 3: "gpu_pinned", 4: "xpu", 5: "xpu_pinned", 7: "ipu"}
CUSTOM_PLACE = 9
_PLACES_WITHOUT_DEVICES = (1, 3, 5)


def spell_place(place: tuple[int, int, str]) -> str:
    kind, device, name = place
    shown = name or PLACES.get(kind, "")
    return f"Place({shown})" if kind in _PLACES_WITHOUT_DEVICES else f"Place({shown}:{device})"


def place_named(name: str, device: int) -> tuple[int, int, str]:
    kind = next((kind for kind, known in PLACES.items() if known == name), None)
    return (CUSTOM_PLACE, device, name) if kind is None else (kind, device, "")


def spell_ints(numbers: tuple[int, ...]) -> str:
    return f"[{','.join(map(str, numbers))}]"


def _spell_dtype(dtype: str) -> str:
    return "Undefined" if dtype == UNDEFINED_DTYPE else dtype


def _spell_scalar(scalar: tuple[str, complex]) -> str:
    number = scalar[1]
    if isinstance(number, bool):
        return spell_bool(number)
    if isinstance(number, int):
        return str(number)
    return spell_float(number) if isinstance(number, float) else spell_complex(number)


_TYPES = (
    TypeKind(
        "selected_rows",
        "selected rows",
        "Some rows of a larger tensor, such as the gradient of an embedding.",
        "pd_op.selectedrows",
        STORED_TENSOR,
        SelectedRows,
        port="selected_rows",
        noun="selected-rows tensor",
        template="pd_op.selectedrows<{1}x{f32}>",
    ),
    TypeKind(
        "dense_tensor_array",
        "tensor array",
        "A list of tensors that can grow at run time.",
        "pd_op.tensor_array",
        (("dtype", "type"), ("dims", "ints"), ("layout", "str")),
        TensorArray,
        port="tensor_array",
        template="pd_op.tensor_array<{f32}>",
    ),
    TypeKind(
        "sparse_coo_tensor",
        "sparse COO tensor",
        "The elements that are not zero, with their coordinates.",
        "pd_op.sparsecootensor",
        (
            ("dtype", "type"),
            ("dims", "ints"),
            ("non_zero_dims", "ints"),
            ("layout", "str"),
            ("indices", "dense_tensor"),
            ("elements", "dense_tensor"),
        ),
        SparseCooTensor,
        port="sparse_coo",
        template="pd_op.sparsecootensor<{1}x{f32}>",
    ),
    TypeKind(
        "sparse_csr_tensor",
        "sparse CSR tensor",
        "The elements that are not zero, in compressed rows. Paddle prints none of its details.",
        "pd_op.",
        (
            ("dtype", "type"),
            ("dims", "ints"),
            ("layout", "str"),
            ("crows", "dense_tensor"),
            ("cols", "dense_tensor"),
            ("elements", "dense_tensor"),
        ),
        SparseCsrTensor,
        port="sparse_csr",
    ),
)

_ATTRIBUTES = (
    AttributeKind(
        "intarray",
        "IntArray",
        "A list of 64-bit integers, such as a shape.",
        "[-1,3,8,8]",
        "ints",
        spell_ints,
        "pd_op.IntArray",
    ),
    AttributeKind(
        "scalar", "Scalar", "A number with its dtype.", "1.5", "scalar", _spell_scalar, "pd_op.Scalar"
    ),
    AttributeKind(
        "dtype", "dtype", "Names an element type.", "float32", "str", _spell_dtype, "pd_op.DataType"
    ),
    AttributeKind(
        "place",
        "Place",
        "A device. Kinds: " + ", ".join(f"{kind} {name}" for kind, name in PLACES.items()) + ", 9 custom.",
        "Place(gpu:0)",
        (("kind", "int"), ("device", "int"), ("name", "str")),
        spell_place,
        "pd_op.Place",
    ),
    AttributeKind(
        "layout", "layout", "The order of a tensor's axes.", "NHWC", "str", str, "pd_op.DataLayout"
    ),
)

PD_OP = Dialect(
    "pd_op",
    "1",
    "Paddle's operators.",
    _TYPES,
    _ATTRIBUTES,
    op_forms={"if": "branch", "pylayer": "branch", "while": "loop"},
    attribute_kinds={"pylayer": {"backward_function_id": "i32"}},
    op_explanations={
        "if": "Runs its first region when the condition holds, and else its second.",
        "while": "Runs its body while the condition holds. The body yields the next condition, then the "
        "next inputs.",
        "pylayer": "Runs its region forwards. A Python function computes the gradient.",
        "tensorrt_engine": "Runs a subgraph that TensorRT compiled. It needs a Paddle built with TensorRT.",
    },
    interfaces={
        "Inplace": "It writes a result into the memory of an operand.",
        "ForwardOnly": "It has no gradient.",
        "CustomVjp": "Its own gradient op is kept when it is decomposed.",
        "UnaryElementWise": "Each element of the result comes from one element of the operand.",
        "BinaryElementWise": "Each element of the result comes from one element of each operand.",
        "OpYamlInfo": "It publishes its signature.",
        "InferMeta": "It infers its result types.",
        "InferSymbolicShape": "It infers symbolic shapes.",
        "CacheGradOpSymbolicShape": "It records the symbolic shapes of its gradient op.",
        "Vjp": "It builds its gradient.",
        "Decomp": "It can be rewritten in primitive ops.",
        "DecompVjp": "Its gradient can be rewritten in primitive ops.",
        "GetKernelTypeForVar": "It can choose a kernel for each operand.",
        "ParseKernelKey": "It chooses its own kernel.",
        "LayoutTransformation": "It can be rewritten for another layout.",
    },
)
