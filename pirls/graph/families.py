"""The family of an op, which gives it its colour in the model view."""

import re

from pirls.base.caches import content_cache

# Whole words of an op's name. The first family to have one wins, so `conv2d_transpose` is a product.
_WORDS = {
    "product": r"conv(?:[23]d)?|matmul|bmm|mv|addmm|einsum|fc|linear(?!_interp)|gemm|embedding|rnn|gru|lstm"
    r"|attention|attn",
    "detection": r"nms\d?|box|anchor|proposals",
    "norm": r"norm|layernorm|lrn|affine_channel",
    "resampling": r"(?:un|ps|psroi_)?pool(?:[23]d)?|interp|roi|grid_sample",
    "activation": r"[pr]?relu6?|[cgs]?elu|(?:hard|log)?(?:sigmoid|swish|tanh)|silu|mish|swiglu|maxout"
    r"|soft(?:max|plus|sign)|(?:hard|soft)shrink",
    "arranging": r"reshape|flatten|(?:un)?squeeze|transpose|concat|(?:un)?stack|split|unbind|slice|gather"
    r"|scatter|index|tile|expand|pad(?:3d)?|flip|roll|(?:un)?shuffle|set_value|along_axis|shape(?:64)?|cast"
    r"|assign",
}
_PATTERNS = {family: re.compile(rf"(?:^|[._])(?:{words})(?:_|$)") for family, words in _WORDS.items()}


@content_cache(2048)
def family_of(op_name: str) -> str:
    """`other` for arithmetic and all the rest."""
    return next((family for family, pattern in _PATTERNS.items() if pattern.search(op_name)), "other")
