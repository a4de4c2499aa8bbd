"""The ops that one program may use: a Paddle release's, and those that its project declares."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from pirls.dialects import catalog
from pirls.dialects.registry import dialect_of
from pirls.dialects.releases import Release, release_of_version
from pirls.dialects.signatures import Signature
from pirls.dialects.undescribed import required_attributes
from pirls.ir.program import Program

RESULT_ATTRIBUTES = ("persistable", "stop_gradient")  # JSON's `OA`, in a fresh export's order
ANNOTATIONS = ("op_dist_attr", "op_role", "struct_name")  # saved after a signature's own attributes
# A parameter's flags, in JSON's order, with what Paddle saves when one is absent.
PARAMETER_FLAGS = {"is_distributed": False, "is_parameter": True, "need_clip": False}
PARAMETER_RESULT_FLAGS = {"persistable": True, "stop_gradient": True, "trainable": True}

# What Paddle's passes and Python API hang on any op. It drops these on saving an op that has a signature.
BOOKKEEPING = {
    **dict.fromkeys(("trainable", "is_distributed", "is_parameter", "need_clip"), "bool[]"),
    **dict.fromkeys(("op_callstack", "force_backend", "exec_backend"), ""),
    "chunk_id": "i32",
    **dict.fromkeys(("op_namescope", "op_device", "execution_stream", "sym_shape_str", "source"), "str"),
    **dict.fromkeys(("is_inplace", "master_grad_cast", "__l_trt__"), "bool"),
    **dict.fromkeys(("origin_id", "scheduling_priority", "stream_priority"), "i64"),
    # From decomposition, recomputation, streams and automatic parallelism.
    **dict.fromkeys(("comp_op_name", "event_to_record"), "str"),
    **dict.fromkeys(("is_recompute_op", "is_recompute_bw_op", "force_record_event"), "bool"),
    **dict.fromkeys(("grad_merge_add", "replace_all_uses_with_reshard_var"), "bool"),
    **dict.fromkeys(("fwd_recompute_id", "bwd_recompute_id"), "i32"),
    "events_to_wait": "str[]",
}
_ON_ANY_OP = (
    BOOKKEEPING | dict.fromkeys(RESULT_ATTRIBUTES, "bool[]") | {"op_role": "i32", "struct_name": "str"}
)
_PYTHON_OP_HASH = re.compile(r"(py_op\..+?)_-?[0-9]{6,}(_?)")
_PYTHON_OP_NUMBER = re.compile(r"^(py_op\..+)_-?[0-9]+(_?)$")  # a hash, if the rest is a declared name
_ON_PYTHON_OPS = dict.fromkeys(("fn_ptr", "infer_meta_fn_ptr"), "pointer")

Declarations = tuple[Signature, ...]


def without_hash(op_name: str) -> str:
    """A Python op's name without the part that changes with each run."""
    match = _PYTHON_OP_HASH.fullmatch(op_name)
    return match[1] + match[2] if match else op_name


class OpTable:
    """The ops that a program may use. `op_table` makes equal tables one object, which can key a cache."""

    def __init__(self, release: Release, declarations: Declarations) -> None:
        self.release = release
        self.declared = {signature.name: signature for signature in declarations}

    @lru_cache(maxsize=4096)  # noqa: B019 - there are only a few tables
    def signature(self, op_name: str) -> Signature | None:
        found = catalog.lookup(op_name, self.release) or self.declared.get(op_name)
        return found or self.declared.get(_PYTHON_OP_NUMBER.sub(r"\1\2", op_name))

    def names(self) -> list[str]:
        return [*catalog.op_names(self.release), *self.declared]

    @lru_cache(maxsize=4096)  # noqa: B019 - there are only a few tables
    def attribute_kinds(self, op_name: str) -> Mapping[str, str]:
        """The kind, such as `i32[]`, of each attribute that the op is known to take."""
        kinds = _ON_ANY_OP | (_ON_PYTHON_OPS if op_name.startswith("py_op.") else {})
        if dialect := dialect_of(op_name):
            kinds.update(dialect.attribute_kinds.get(op_name.partition(".")[2], {}))
        if signature := self.signature(op_name):
            kinds.update((spec.name, spec.kind) for spec in required_attributes(signature) if spec.kind)
        return kinds

    def saves_by_signature(self, op_name: str) -> Signature | None:
        signature = self.signature(op_name) if op_name.startswith("pd_op.") else None
        return signature if signature and signature.described else None

    def in_saving_order(self, op_name: str, names: Iterable[str]) -> list[str]:
        """Attribute names as a fresh export orders them; sorted, where Paddle has no order."""
        signature = self.saves_by_signature(op_name)
        first = [*(spec.name for spec in signature.attributes), *ANNOTATIONS] if signature else []
        rank = {name: index - len(first) for index, name in enumerate(first)}
        return sorted(names, key=lambda name: (rank.get(name, name in RESULT_ATTRIBUTES), name))


@lru_cache(maxsize=32)
def _op_table(release: Release, declarations: Declarations) -> OpTable:
    return OpTable(release, declarations)


def op_table(release: Release, declarations: Declarations = ()) -> OpTable:
    return _op_table(release, declarations)


def table_of(program: Program) -> OpTable:
    return _op_table(release_of_version(program.version), program.declarations)
