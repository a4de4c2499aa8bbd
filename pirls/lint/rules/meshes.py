"""Process meshes, and how tensors are spread over them."""

from collections.abc import Iterator
from math import prod

from pirls.analysis.facts import Facts
from pirls.base.wording import counted
from pirls.dialects.pd_op import spell_ints
from pirls.ir.attributes import Attribute
from pirls.ir.problems import Part
from pirls.ir.types import DistTensor, Type, Vector
from pirls.lint.rule import FactProblem, Rule

_SHARDED = (
    '(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[4,2]} : () -> tensor<4x2xf32>\n'
    '(%1) = "dist_op.shard_tensor" (%0) {} : (tensor<4x2xf32>) -> '
    "pd_dist.tensor<4x2xf32, mesh_shape:[2],process_ids:[0,1],dims_mappings:[0,-1]>"
)

MESH_MISMATCH = Rule(
    "mesh-mismatch",
    "error",
    "A tensor's distribution does not fit its mesh or its rank. A mesh has one process in each position. "
    "`dims_mappings` has one entry for each axis of the tensor: the mesh axis that splits it, or -1.",
    failing=_SHARDED.replace("[0,-1]", "[1,-1]"),
    passing=_SHARDED,
)


def check_meshes(facts: Facts) -> Iterator[FactProblem]:
    """Checks an op's results and its `op_dist`. Operands' types are left to the ops that define them."""
    for index, type in enumerate(facts.results):
        if isinstance(type, DistTensor | Vector) and (fault := next(_type_faults(type), None)):
            yield MESH_MISMATCH.problem(fault, Part("result_type", index))
            return
    for name, attribute in zip(facts.attribute_names, facts.attribute_values, strict=True):
        if attribute.kind == "op_dist" and (fault := next(_op_faults(attribute, facts), None)):
            yield MESH_MISMATCH.problem(fault, Part("attribute", name))


def _type_faults(type: Type) -> Iterator[str]:
    if isinstance(type, Vector):
        for element in type.elements:
            yield from _type_faults(element)
    elif isinstance(type, DistTensor):
        yield from _distribution_faults(type.dist, type)


def _op_faults(attribute: Attribute, facts: Facts) -> Iterator[str]:
    mesh, operands, results, _ = attribute.value
    yield from _mesh_faults(mesh)
    for role, entries, types in (("operand", operands, facts.operands), ("result", results, facts.results)):
        for index, (entry, type) in enumerate(zip(entries, types, strict=False)):
            if entry.kind == "tensor_dist":
                yield from (f"{role} {index}: {fault}" for fault in _distribution_faults(entry, type))


def _mesh_faults(mesh: Attribute) -> Iterator[str]:
    if mesh.kind != "process_mesh":
        return
    shape, processes, _ = mesh.value
    if shape and prod(shape) != len(processes):
        wanted = counted(prod(shape), "process", "processes")
        yield f"a mesh of shape {spell_ints(shape)} has {wanted}, not {len(processes)}"
    if len(set(processes)) < len(processes):
        yield f"process_ids {spell_ints(processes)} names a process twice"


def _distribution_faults(distribution: Attribute, type: Type | None) -> Iterator[str]:
    mesh, mapping, partial = distribution.value
    yield from _mesh_faults(mesh)
    subject = f"dims_mappings {spell_ints(mapping)}"
    rank = len(type.tensor.dims) if isinstance(type, DistTensor) else 0
    # Paddle leaves a mapping empty until it is inferred, and gives some scalars `[-1]`.
    if rank and mapping and len(mapping) != rank:
        yield f"{subject} has {counted(len(mapping), 'entry', 'entries')}, but the tensor has rank {rank}"
    axes = len(mesh.value[0]) if mesh.kind == "process_mesh" else 0
    splitting = [axis for axis in mapping if axis != -1]
    for axis in splitting if axes else ():
        if not 0 <= axis < axes:
            yield f"{subject} names mesh axis {axis}, but the mesh has {counted(axes, 'axis', 'axes')}"
        if splitting.count(axis) > 1:
            yield f"{subject} splits two axes of the tensor over mesh axis {axis}"
    for axis, *_ in filter(None, partial) if axes else ():
        if not 0 <= axis < axes:
            yield f"`partial` names mesh axis {axis}, but the mesh has {counted(axes, 'axis', 'axes')}"
