"""Every dialect that pirls knows, and look-ups across them."""

from pirls.dialects.builtin import BUILTIN
from pirls.dialects.descriptors import Dialect, OpForm, TypeKind
from pirls.dialects.pd_dist import PD_DIST
from pirls.dialects.pd_op import PD_OP
from pirls.ir.types import DistTensor, SimpleType, Type

_CF = Dialect(
    "cf",
    "2",
    "Control flow.",
    (
        TypeKind("stack", "stack", "Holds values of a forward pass for its backward pass.", "cf.stack"),
        TypeKind("inlet", "stack inlet", "The end of a stack that `cf.tuple_push` writes.", "cf.inlet"),
        TypeKind("outlet", "stack outlet", "The end of a stack that `cf.tuple_pop` reads.", "cf.outlet"),
    ),
    op_explanations={
        "yield": "Ends a region, and hands its operands to the op that holds the region.",
        "stack_create": "Makes a stack with its inlet and outlet.",
        "tuple_push": "Pushes its other operands into the inlet, as one entry.",
        "tuple_pop": "Pops one entry from the outlet.",
        "has_elements": "Tells whether a stack holds an entry.",
    },
    interfaces={"ContainerOp": "It makes a container with an inlet and an outlet."},
)


def _named(name: str, explanation: str, *, open: bool = False) -> Dialect:
    """A dialect that has only ops, and that JSON writes by name."""
    return Dialect(name, name, explanation, open=open)


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        BUILTIN,
        PD_OP,
        _CF,
        PD_DIST,
        Dialect(
            "custom_op", "3", "A user's C++ op. Its library must be loaded before the model is.", open=True
        ),
        _named("py_op", "A user's Python op. Its name ends in a hash that changes with each run.", open=True),
        _named("custom_engine", "A subgraph that a hardware plug-in runs.", open=True),
        _named("dist_op", "Ops that move tensors between meshes."),
        _named("onednn_op", "Ops that oneDNN runs. The predictor's passes put them in.")._replace(
            interfaces={
                "OneDNN": "It runs on a oneDNN kernel.",
                "OneDNNOnly": "It has no kernel but oneDNN's.",
                "OneDNNDynamicFallback": "It may fall back to a plain CPU kernel at run time.",
            }
        ),
        _named("cinn_op", "Ops of the CINN compiler.", open=True)._replace(
            op_forms={"group": "branch", "fusion": "branch"}
        ),
    )
}
DIALECTS_BY_JSON_ID = {dialect.json_id: dialect for dialect in DIALECTS.values()}

TYPE_KINDS = {kind.kind: kind for dialect in DIALECTS.values() for kind in dialect.types}
ATTRIBUTE_KINDS = {kind.kind: kind for dialect in DIALECTS.values() for kind in dialect.attributes}
TYPE_DIALECTS = {kind.kind: dialect for dialect in DIALECTS.values() for kind in dialect.types}
ATTRIBUTE_DIALECTS = {kind.kind: dialect for dialect in DIALECTS.values() for kind in dialect.attributes}

# Full ids, such as `0.t_dtensor`.
TYPE_IDS = {kind: f"{dialect.json_id}.t_{kind}" for kind, dialect in TYPE_DIALECTS.items()} | {"null": "NULL"}
ATTRIBUTE_IDS = {kind: f"{dialect.json_id}.a_{kind}" for kind, dialect in ATTRIBUTE_DIALECTS.items()} | {
    "null": "NULL"
}
TYPES_BY_ID = {id: TYPE_KINDS[kind] for kind, id in TYPE_IDS.items()}
ATTRIBUTES_BY_ID = {id: ATTRIBUTE_KINDS[kind] for kind, id in ATTRIBUTE_IDS.items()}

PORT_KINDS = {kind.port: kind for kind in TYPE_KINDS.values() if kind.port}
ELEMENT_TYPES = {kind.dtype: SimpleType(kind.kind) for kind in TYPE_KINDS.values() if kind.dtype}
DTYPE_NAMES: dict[Type, str] = {type: dtype for dtype, type in ELEMENT_TYPES.items()}
INTERFACES = {name: meaning for dialect in DIALECTS.values() for name, meaning in dialect.interfaces.items()}
_OP_FORMS = {f"{d.name}.{op}": form for d in DIALECTS.values() for op, form in d.op_forms.items()}


def dialect_of(op_name: str) -> Dialect | None:
    return DIALECTS.get(op_name.partition(".")[0])


def dtype_name(element: Type) -> str:
    """The dtype that names an element type, such as `float32` for `f32`."""
    kind = TYPE_KINDS.get(element.kind)
    return (kind and kind.dtype) or str(element)


def port_kind_of(type: Type) -> str:
    """What signatures call this kind of type, such as `sparse_coo`. Empty if they have no name for it."""
    kind = TYPE_KINDS.get(type.tensor.kind if isinstance(type, DistTensor) else type.kind)
    return kind.port if kind else ""


def op_form(op_name: str) -> OpForm:
    return _OP_FORMS.get(op_name, "generic")


def op_json_id(op_name: str) -> str:
    dialect, dot, rest = op_name.partition(".")
    return f"{DIALECTS[dialect].json_id}.{rest}" if dot and dialect in DIALECTS else op_name


def op_name_of(json_id: str) -> str:
    if json_id == "p":
        return "builtin.parameter"
    id, dot, rest = json_id.partition(".")
    return f"{DIALECTS_BY_JSON_ID[id].name}.{rest}" if dot and id in DIALECTS_BY_JSON_ID else json_id
