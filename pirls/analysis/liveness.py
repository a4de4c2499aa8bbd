"""Which ops a program could do without."""

from pirls.dialects.op_table import OpTable
from pirls.ir.operations import Operation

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


def holds_weight(op: Operation) -> bool:
    if op.name == "builtin.constant":
        return any(attribute.kind == "tensorname" for attribute in op.attributes.values())
    return op.name in ("builtin.parameter", "builtin.get_parameter")


def is_removable(op: Operation, table: OpTable) -> bool:
    """Whether nothing uses the op's results, and it does nothing else. Weights bind by position, so stay."""
    if not op.results or any(value.uses for value in op.results):
        return False
    return _is_pure(op, table) and all(_is_pure(o, table) or o.name == "cf.yield" for o in op.walk())


def _is_pure(op: Operation, table: OpTable) -> bool:
    if (
        op.broken
        or holds_weight(op)
        or op.name.endswith("_")
        or op.name in _WITH_EFFECTS
        or _is_collective(op)
    ):
        return False
    signature = table.signature(op.name)
    return signature is None or not (signature.inplace or "SideEffectTrait" in signature.traits)


def _is_collective(op: Operation) -> bool:
    """The other processes of its ring wait for it. A fused op that works alone has the ring -1."""
    ring = op.attributes.get("ring_id")
    return ring is not None and ring.value != -1
