"""The `pd_dist` dialect: tensors spread over a mesh of processes."""

from pirls.dialects.descriptors import AttributeKind, Dialect, TypeKind
from pirls.ir.types import DistTensor

REDUCTIONS = ("SUM", "MAX", "MIN", "PRODUCT", "AVG", "ANY", "ALL")


def default_dim_names(shape: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(f"d{axis}" for axis in range(len(shape)))


PD_DIST = Dialect(
    "pd_dist",
    "4",
    "Automatic parallelism.",
    (
        TypeKind(
            "dist_dtensor",
            "distributed tensor",
            "A dense tensor that is split or copied over a mesh of processes.",
            "pd_dist.tensor",
            (("tensor", "dense_tensor"), ("dist", "tensor_dist"), ("local_dims", "ints")),
            DistTensor,
        ),
    ),
    (
        AttributeKind(
            "process_mesh",
            "process mesh",
            "Processes arranged in a grid.",
            "mesh_shape:[2],process_ids:[0,1]",
            (("shape", "ints"), ("process_ids", "ints"), ("dim_names", "strs")),
        ),
        AttributeKind(
            "tensor_dist",
            "tensor distribution",
            "For each axis of a tensor, the mesh axis that splits it, or -1.",
            "mesh_shape:[2],process_ids:[0,1],dims_mappings:[-1,0]",
            (("mesh", "process_mesh"), ("dims_mapping", "ints"), ("partial", "int_lists")),
        ),
        AttributeKind(
            "op_dist",
            "operation distribution",
            "How an op's operands and results are spread over a mesh.",
            "{mesh:{shape:[2],process_ids:[0,1]},chunk_id:-1}",
            (
                ("mesh", "process_mesh"),
                ("operands", "attributes"),
                ("results", "attributes"),
                ("chunk_id", "int"),
            ),
        ),
    ),
)
