"""What a target, such as Paddle Lite, makes of a program. The work is in `pirls.targets`."""

from pirls.lint.examples import noted, unary
from pirls.lint.rule import Rule


def _model(target: str, *names: str) -> str:
    ops = [unary(name, operand=index) for index, name in enumerate(names)]
    return noted(f"Checked with --target {target}", *ops, unary("fetch", 'col:0,name:"y"', len(names)))


UNSUPPORTED_OP = Rule(
    "unsupported-op",
    "error",
    "The target has no form of an op that computes the same, so `convert --target` writes nothing. It "
    "is checked with `--target` or the setting `target`. The cause may be the op, an attribute's value "
    "or a dtype. Build the layer from other ops and export again, or cut it off with `pirls edit --outputs`. "
    "A training program, a lowered one, and one without outputs get this error once.",
    failing=_model("onnx", "lgamma"),
    passing=_model("onnx", "tanh"),
)
NEEDS_CONVERSION = Rule(
    "needs-conversion",
    "warning",
    "The target fails on the model as it is, and `convert --target` cures that. Each cause is reported once, "
    "with a count. For a target that reads no JSON, this is one hint, as no edit can end it.",
    failing=_model("onednn", "relu", "lgamma"),
    passing=_model("onednn", "relu"),
)
UNKNOWN_SUPPORT = Rule(
    "unknown-support",
    "warning",
    "pirls cannot tell whether the program works on the target. It has errors, is only a part of a program, "
    "or comes from a newer Paddle than pirls knows.",
)
