"""The values that string attributes take."""

import re

from pirls.dialects.pd_op import LAYOUTS

_LAYOUT_ATTRIBUTES = ("data_format", "data_layout")
_DROPOUT_MODES = ("upscale_in_train", "downgrade_in_infer")
_ON_ANY_OP = {
    "padding_algorithm": ("EXPLICIT", "SAME", "VALID"),
    "pooling_type": ("max", "avg", "lp"),
    "interp_method": ("nearest", "linear", "bilinear", "trilinear", "bicubic"),
    "reduction": ("mean", "sum", "none"),
    "dropout_implementation": _DROPOUT_MODES,
}
_ON_ONE_OP = {
    ("box_coder", "code_type"): ("encode_center_size", "decode_center_size"),
    ("dropout", "mode"): _DROPOUT_MODES,
    ("eigh", "UPLO"): ("L", "U"),
    ("eigvalsh", "uplo"): ("L", "U"),
    ("fused_dropout_add", "mode"): _DROPOUT_MODES,
    ("grid_sample", "mode"): ("bilinear", "nearest"),
    ("grid_sample", "padding_mode"): ("zeros", "border", "reflection"),
    ("kldiv_loss", "reduction"): ("mean", "batchmean", "sum", "none"),
    ("lstsq", "driver"): ("gels", "gelsy", "gelsd", "gelss"),
    ("median", "mode"): ("avg", "min"),
    ("nanmedian", "mode"): ("avg", "min"),
    ("pad3d", "mode"): ("constant", "reflect", "replicate", "circular"),
    ("prelu", "mode"): ("all", "channel", "element"),
    ("qr", "mode"): ("reduced", "complete", "r"),
    ("rnn", "mode"): ("LSTM", "GRU", "RNN_TANH", "RNN_RELU"),
    **{(op, "normalization"): ("backward", "forward", "ortho") for op in ("fft_c2c", "fft_c2r", "fft_r2c")},
}
# Not worth offering, but Paddle reads or writes them.
_OTHER_LAYOUTS = (*LAYOUTS, "AnyLayout", "MKLDNNLayout", "OneDNNLayout", "NC", "NCL", "NLC", "NCW", "NWC")
_ALSO_ALLOWED = {
    **dict.fromkeys(_LAYOUT_ATTRIBUTES, _OTHER_LAYOUTS),
    **dict.fromkeys(("mode", "dropout_implementation"), ("downscale_in_infer",)),
}
_VARIANT = re.compile(r"(_double|_triple)?(_grad)?_?$")


def allowed_values(op_name: str, attribute: str) -> tuple[str, ...] | None:
    """The usual values of a string attribute, or None where no list is known."""
    dialect, _, name = op_name.partition(".")
    if dialect not in ("pd_op", "onednn_op"):
        return None
    if attribute in _LAYOUT_ATTRIBUTES:
        return ("NCDHW", "NDHWC") if "3d" in name or "trilinear" in name else ("NCHW", "NHWC")
    return _ON_ONE_OP.get((_VARIANT.sub("", name), attribute)) or _ON_ANY_OP.get(attribute)


def is_allowed(op_name: str, attribute: str, value: str) -> bool:
    """Whether an op may take this string. In doubt it may, since a false error is worse than a missed one."""
    usual = allowed_values(op_name, attribute)
    if usual is None or not value:
        return True
    allowed = (*usual, *_ALSO_ALLOWED.get(attribute, ()))
    # Paddle reads only layouts in any case.
    return value.upper() in map(str.upper, allowed) if attribute in _LAYOUT_ATTRIBUTES else value in allowed
