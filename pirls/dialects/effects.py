"""What an op overwrites, aliases or affects, besides giving its results."""

from collections.abc import Sequence

from pirls.base.caches import content_cache
from pirls.dialects.op_table import OpTable, op_table
from pirls.dialects.releases import NEWEST
from pirls.dialects.roles import role_of
from pirls.dialects.signatures import Signature
from pirls.ir.operations import Argument, Operation, Unresolved, Value

PICKING_OPS = ("builtin.split", "builtin.slice")  # they take tensors out of a vector
VECTOR_OPS = ("builtin.combine", *PICKING_OPS)  # they pass tensors on, and read none
CONSTANT_OPS = ("pd_op.full", "pd_op.full_int_array", "pd_op.assign_value")
SHAPE_OPS = frozenset(("pd_op.shape", "pd_op.shape64", "pd_op.numel"))  # they read no element
RESHAPING_OPS = ("pd_op.flatten", "pd_op.reshape", "pd_op.squeeze", "pd_op.unsqueeze")
# What these give may share memory with what they take.
SHARING_OPS = frozenset((*VECTOR_OPS, *RESHAPING_OPS)) | {
    f"pd_op.{name}"
    for name in ("as_strided", "share_data", "share_data_", "tensor_unfold", "view_dtype", "view_shape")
}

# How much these give depends on the elements that they take.
SIZED_BY_DATA = frozenset(
    f"pd_op.{name}"
    for names in (
        "nonzero masked_select unique unique_consecutive bincount repeat_interleave_with_tensor_index",
        "nms multiclass_nms3 matrix_nms generate_proposals distribute_fpn_proposals collect_fpn_proposals",
        "segment_pool sequence_mask viterbi_decode ctc_align select_input",
    )
    for name in names.split()
)

# Ops that do more than give results, though Paddle gives them no `SideEffectTrait`.
_WITH_EFFECTS = frozenset(
    f"pd_op.{name}"
    for names in (
        "save_combine write_to_array distributed_fused_lamb_init",  # they store
        "comm_init_all sync_calc_stream sync_comm_stream send_and_recv",  # they talk to other processes
        "distributed_push_sparse push_box_sparse push_dense push_gpups_sparse push_sparse_v2",
        "accuracy_check check_numerics disable_check_model_nan_inf enable_check_model_nan_inf",  # they check
        "bernoulli binomial dirichlet gumbel_softmax multinomial poisson standard_gamma",  # they draw numbers
    )
    for name in names.split()
) | {"dist_op.reshard"}
_NEWEST_OPS = op_table(NEWEST)  # for callers that have a value, but not its program


def hands_out(op: Operation) -> bool:
    """Whether the op's operands leave their block, where Paddle knows each by a name of its own."""
    return op.name in ("cf.yield", "builtin.set_parameter") or role_of(op) == "output"


def is_in_place(op_name: str) -> bool:
    return op_name.endswith("_")


def in_place_pairs(signature: Signature | None) -> list[tuple[int, int]]:
    """The index of each in-place result, and of the operand under it. For an unknown op, the first ones."""
    if signature is None:
        return [(0, 0)]
    outputs, inputs = [s.name for s in signature.results], [s.name for s in signature.operands]
    return [(outputs.index(o), inputs.index(i)) for o, i in signature.inplace if o in outputs and i in inputs]


@content_cache(1024)
def _overwriting(op_name: str, count: int, table: OpTable) -> Sequence[tuple[int, int]]:
    """The in-place pairs of an op with `count` operands. One that fits no signature may overwrite any."""
    signature = table.signature(op_name)
    if signature and len(signature.operands) == count:
        return () if op_name in SHARING_OPS else in_place_pairs(signature)  # `share_data_` writes nothing
    return [(0, index) for index in range(count)] if is_in_place(op_name) else ()


def written_by(op: Operation, table: OpTable = _NEWEST_OPS) -> Sequence[Value]:
    """The operands whose memory the op changes."""
    if op.name in ("cf.tuple_push", "cf.tuple_pop"):
        return [*filter(None, op.operands[:1])]
    pairs = _overwriting(op.name, len(op.operands), table)
    if not pairs or _only_reads_statistics(op):
        return ()
    return [value for _, index in pairs if (value := op.operands[index])]


def _only_reads_statistics(op: Operation) -> bool:
    return op.name.endswith("batch_norm_") and op.plain("is_test") and not op.plain("trainable_statistics")


def overwrites(op: Operation, value: Value) -> bool:
    """Whether the op may change this operand. A loop may keep its variables where they start."""
    return op.name == "pd_op.while" or value in written_by(op)


def sources_of(value: Value, table: OpTable = _NEWEST_OPS) -> Sequence[Value | None]:
    """The values whose memory this one may have, one step back."""
    op = value.op
    if isinstance(value, Unresolved):
        return ()
    if op.name == "pd_op.while":
        index = (value.owner.arguments if isinstance(value, Argument) else op.results).index(value) + 1
        return [each for giver in (*op.yields(), op) for each in giver.operands[index : index + 1]]
    if isinstance(value, Argument):
        return ()
    if op.name in SHARING_OPS:
        return op.operands if op.name in VECTOR_OPS else op.operands[:1]
    if op.name == "cf.stack_create":  # a stack and its two ends
        return op.results[:1]
    index = op.results.index(value)
    if op.regions:
        return [each for end in op.yields() for each in end.operands[index : index + 1]]
    pairs = () if is_literal(op) else _overwriting(op.name, len(op.operands), table)
    return [op.operands[operand] for result, operand in pairs if result == index]


def is_literal(op: Operation) -> bool:
    """Whether the op is how Paddle exports a literal: an `assign_value_` that fills a `full` of its own."""
    return op.name == "pd_op.assign_value_" and all(
        value and value.op.name == "pd_op.full" and len(value.uses) == 1 for value in op.operands
    )


@content_cache(1024)
def held_operands(op_name: str, count: int, table: OpTable = _NEWEST_OPS) -> slice | None:
    """A slice that covers the operands that an op may overwrite or hand on. None if it only reads."""
    if op_name in SHARING_OPS:
        return slice(None if op_name in VECTOR_OPS else 1)
    if op_name == "pd_op.while" or op_name.startswith("cf."):
        return slice(None)
    written = [operand for _, operand in _overwriting(op_name, count, table)]
    return slice(min(written), max(written) + 1) if written else None


def has_effects(op: Operation, table: OpTable) -> bool:
    """Whether the op itself, its regions aside, does more than give results."""
    if is_in_place(op.name) or op.name in _WITH_EFFECTS or _is_collective(op):
        return True
    signature = table.signature(op.name)
    return signature is not None and (bool(signature.inplace) or "SideEffectTrait" in signature.traits)


def _is_collective(op: Operation) -> bool:
    """Whether other processes wait for the op. A fused op that works alone has the ring -1."""
    ring = op.attributes.get("ring_id")
    return ring is not None and ring.value != -1
