"""What moving a program to another Paddle release reports."""

from pirls.lint.rule import Rule

_TENSOR = "tensor<2xf32>"
_INPUT = f'(%0) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[2]}} : () -> {_TENSOR}'


def _applying(name: str, attributes: str) -> str:
    return f"""// pir version=4 trainable=true
// Converted with --paddle 3.0
{{
    {_INPUT}
    (%1) = "pd_op.{name}" (%0) {{{attributes}}} : ({_TENSOR}) -> {_TENSOR}
}}"""


CANNOT_MIGRATE = Rule(
    "cannot-migrate",
    "error",
    "An op would not mean the same in the target release, so `convert --paddle` writes nothing. The target "
    "lacks the op, lacks an attribute that is not at its default, needs another operand, or cannot hold a "
    "number. Export the model again with the target release. An op that gains an attribute is also refused "
    "while it has an unknown one, which may hold that value under another name.",
    failing=_applying("repeat_interleave", "axis:0,output_size:2,repeats:1"),
    passing=_applying("repeat_interleave", "axis:0,output_size:-1,repeats:1"),
)
NARROWED_FLOAT = Rule(
    "narrowed-float",
    "warning",
    "The target release stores an attribute as a 32-bit float, so `convert --paddle` rounds it. "
    "That matters only to a model that computes in float64.",
    failing=_applying("leaky_relu", "negative_slope:0.1"),
    passing=_applying("leaky_relu", "negative_slope:0.125"),
)
CHANGED_BEHAVIOR = Rule(
    "changed-behavior",
    "warning",
    "The target release computes an op differently for some inputs, and `convert --paddle` cannot make up "
    "for it. For example, from 3.1 on `round` takes a half to the even number. Compare the outputs if such "
    "inputs can occur.",
    failing=_applying("round", "decimals:0"),
    passing=_applying("floor", ""),
)

MIGRATION_RULES = (CANNOT_MIGRATE, NARROWED_FLOAT, CHANGED_BEHAVIOR)
