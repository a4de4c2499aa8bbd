"""What an op or an attribute is for, in one sentence.

Each line of `data/explanations.txt` has a `pd_op` and its sentence. In `data/attributes.txt`, a line starts
with `attribute`, or `op.attribute` for one op's own. With `=value` after that, it explains that value.
"""

import re
from functools import cache

from pirls.dialects.registry import dialect_of
from pirls.dialects.releases import DATA

_GRADIENT = re.compile(r"(\w+?)(_double|_triple|)_grad")


def plain_twin(op_name: str) -> str:
    """The `pd_op` that an in-place or oneDNN op is a form of, by its bare name. Empty for other dialects."""
    dialect, _, name = op_name.partition(".")
    return name.removesuffix("_") if dialect in ("pd_op", "onednn_op") else ""


@cache
def _sentences(file: str = "explanations.txt") -> dict[str, str]:
    lines = (DATA / file).read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


def op_explanation(op_name: str) -> str:
    twin = plain_twin(op_name)
    if (gradient := _GRADIENT.fullmatch(twin)) and twin not in _sentences():
        order = {"_double": "second ", "_triple": "third "}.get(gradient[2], "")
        return f"Computes the {order}gradients of the operands of `{gradient[1]}`."
    dialect = dialect_of(op_name)
    own = dialect.op_explanations.get(op_name.partition(".")[2]) if dialect else None
    return own or _sentences().get(twin, "")


def attribute_explanation(op_name: str, attribute: str) -> tuple[str, dict[str, str]]:
    """An attribute's sentence, which may be empty, and the meanings of its values if it is an enum."""
    sentences = _sentences("attributes.txt")
    own = f"{plain_twin(op_name).removesuffix('_grad')}.{attribute}"
    key = own if own in sentences else attribute
    meanings = {
        name.partition("=")[2]: text for name, text in sentences.items() if name.startswith(f"{key}=")
    }
    return sentences.get(key, ""), meanings
