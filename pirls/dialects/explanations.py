"""What an op does, in one sentence. Each line of `data/explanations.txt` has a `pd_op` and its sentence."""

from functools import cache

from pirls.dialects.registry import dialect_of
from pirls.dialects.releases import DATA


def plain_twin(op_name: str) -> str:
    """The `pd_op` that an in-place or oneDNN op is a form of, by its bare name. Empty for other dialects."""
    dialect, _, name = op_name.partition(".")
    return name.removesuffix("_") if dialect in ("pd_op", "onednn_op") else ""


@cache
def _sentences() -> dict[str, str]:
    lines = (DATA / "explanations.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


def op_explanation(op_name: str) -> str:
    twin = plain_twin(op_name)
    if twin.endswith("_grad") and (forward := twin.removesuffix("_grad")) in _sentences():
        return f"Computes the gradients of the operands of `{forward}`."
    dialect = dialect_of(op_name)
    own = dialect.op_explanations.get(op_name.partition(".")[2]) if dialect else None
    return own or _sentences().get(twin, "")
