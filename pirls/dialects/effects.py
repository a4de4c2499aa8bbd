"""What an op overwrites, aliases or affects, besides giving its results."""

from collections.abc import Sequence

from pirls.base.caches import content_cache
from pirls.dialects import catalog
from pirls.dialects.op_table import OpTable
from pirls.dialects.releases import NEWEST
from pirls.dialects.roles import role_of
from pirls.dialects.signatures import Signature
from pirls.ir.operations import Operation

PICKING_OPS = ("builtin.split", "builtin.slice")  # they take tensors out of a vector
VECTOR_OPS = ("builtin.combine", *PICKING_OPS)  # they pass tensors on, and read none
CONSTANT_OPS = ("pd_op.full", "pd_op.full_int_array", "pd_op.assign_value")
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


def hands_out(op: Operation) -> bool:
    """Whether its operands leave their block, where Paddle knows each by a name of its own."""
    return op.name in ("cf.yield", "builtin.set_parameter") or role_of(op) == "output"


def is_in_place(op_name: str) -> bool:
    return op_name.endswith("_")


def in_place_pairs(signature: Signature | None) -> list[tuple[int, int]]:
    """Each result of an in-place op, with the operand that it overwrites. An unknown op's are the first."""
    if signature is None:
        return [(0, 0)]
    outputs, inputs = [s.name for s in signature.results], [s.name for s in signature.operands]
    return [(outputs.index(o), inputs.index(i)) for o, i in signature.inplace if o in outputs and i in inputs]


@content_cache(1024)
def changed_operands(op_name: str, count: int) -> Sequence[int] | None:
    """An in-place op overwrites its operand, and a loop's input may be a placeholder. None is all of them."""
    if not is_in_place(op_name):
        return None if op_name == "pd_op.while" else ()
    signature = catalog.lookup(op_name, NEWEST)
    if signature is None or len(signature.operands) != count:
        return None
    overwritten = {operand for _, operand in signature.inplace}
    return [index for index, port in enumerate(signature.operands) if port.name in overwritten]


def has_effects(op: Operation, table: OpTable) -> bool:
    """Whether the op itself, its regions aside, does more than give results."""
    if is_in_place(op.name) or op.name in _WITH_EFFECTS or _is_collective(op):
        return True
    signature = table.signature(op.name)
    return signature is not None and (bool(signature.inplace) or "SideEffectTrait" in signature.traits)


def _is_collective(op: Operation) -> bool:
    """The other processes of its ring wait for it. A fused op that works alone has the ring -1."""
    ring = op.attributes.get("ring_id")
    return ring is not None and ring.value != -1
