"""How an op differs between two releases. The catalogs tell most of it; the tables here hold the rest."""

from functools import cache
from typing import NamedTuple

from pirls.dialects import catalog
from pirls.dialects.releases import Release
from pirls.dialects.signatures import AttributeSpec, Default, Port, Signature
from pirls.ir.attributes import Attribute, from_plain

# (format version, the name before it, the name from it on). The old name may then mean another op.
_RENAMED_OPS = (
    (4, "pd_op.rms_norm", "pd_op.fused_rms_norm_quant"),
    (4, "pd_op.rms_norm_grad", "pd_op.fused_rms_norm_quant_grad"),
)
# Older names of operands and attributes.
_RENAMED_PARTS = {
    "pd_op.flash_attn_v3_varlen": {
        "is_causal": "causal",
        "pack_gqa_": "pack_gqa",
        "q_v_": "qv",
        **{f"{name}_descale_": f"{name}_descale" for name in "qkv"},
    },
}
# Attributes that came without a default, at the value that means what the op did before.
_IMPLIED: dict[str, dict[str, Default]] = {
    "pd_op.tensorrt_engine": {
        "use_cuda_graph": False,
        "refit_params_path": "",
        "refit_param_names": (),
        "refit_param_names2trt_names": (),
    },
    "pd_op.moe_permute": {"do_gather": True},
    "pd_op.fp8_quant_blockwise": {"using_ue8m0_scale": False},
}
# Dtype attributes that went because they only repeat an operand's dtype.
_DTYPE_OF_OPERAND = {("pd_op.weight_dequantize", "out_dtype"): "scale"}
# Operands whose data no kernel reads.
_DISPENSABLE = {("pd_op.instance_norm_grad", "bias")}


class Ports(NamedTuple):
    """Where the operands or the results of an op move between two releases."""

    sources: tuple[int | None, ...]  # for each of the target's, its position in the source
    dropped: tuple[int, ...]  # positions in the source


class OpChange(NamedTuple):
    """An op's signatures in two releases, and how the parts of the first become those of the second."""

    before: Signature
    after: Signature
    operands: Ports
    results: Ports
    kept: tuple[tuple[AttributeSpec, AttributeSpec], ...]  # perhaps under another name, or of another kind
    added: tuple[AttributeSpec, ...]
    dropped: tuple[AttributeSpec, ...]

    def neutral_value(self, spec: AttributeSpec) -> Attribute | None:
        """What an added or dropped attribute holds when it changes nothing."""
        value = _IMPLIED.get(self.before.name, {}).get(spec.name, spec.default)
        return None if value is None else from_plain(spec.kind, value)

    def operand_with_dtype(self, spec: AttributeSpec) -> int | None:
        """The position, in the source, of the operand whose dtype an attribute repeats."""
        name = _DTYPE_OF_OPERAND.get((self.before.name, spec.name))
        return next((at for at, port in enumerate(self.before.operands) if port.name == name), None)

    def can_drop_operand(self, position: int) -> bool:
        return (self.before.name, self.before.operands[position].name) in _DISPENSABLE


def name_in(name: str, source: Release, target: Release) -> str | None:
    """The name that an op has in the target release. None if that release lacks it."""
    for version, old, new in _RENAMED_OPS:
        if source.version < version <= target.version and name == old:
            return new
        if target.version < version <= source.version and name in (old, new):
            return old if name == new else None
    return name if catalog.lookup(name, target) or not catalog.lookup(name, source) else None


@cache
def change_of(name: str, source: Release, target: Release) -> OpChange | None:
    """How an op is written differently in the target release. None if it is the same, or is not in both."""
    before = catalog.lookup(name, source)
    after = catalog.lookup(name_in(name, source, target) or "", target)
    if before is None or after is None or not (before.described and after.described):
        return None
    if _layout(before) == _layout(after):
        return None
    newest = _RENAMED_PARTS.get(name, {})
    old, new = ({newest.get(s.name, s.name): s for s in side.attributes} for side in (before, after))
    return OpChange(
        before,
        after,
        _moves(before.operands, after.operands, newest),
        _moves(before.results, after.results, newest),
        kept=tuple((old[key], new[key]) for key in new if key in old),
        added=tuple(new[key] for key in new if key not in old),
        dropped=tuple(old[key] for key in old if key not in new),
    )


def _layout(signature: Signature) -> object:
    attributes = [(spec.name, spec.kind) for spec in signature.attributes]
    return signature.name, signature.operands, attributes, signature.results


def _moves(before: tuple[Port, ...], after: tuple[Port, ...], newest: dict[str, str]) -> Ports:
    positions = {newest.get(port.name, port.name): position for position, port in enumerate(before)}
    sources = tuple(positions.get(newest.get(port.name, port.name)) for port in after)
    return Ports(sources, tuple(position for position in range(len(before)) if position not in sources))
