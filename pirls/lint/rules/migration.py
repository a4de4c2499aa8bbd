"""What moving a program to another Paddle release reports."""

from pirls.lint.examples import noted, unary
from pirls.lint.rule import Rule


def _applying(name: str, attributes: str) -> str:
    return noted("Converted with --paddle 3.0", unary(name, attributes))


CANNOT_MIGRATE = Rule(
    "cannot-migrate",
    "error",
    "An op would not mean the same in the target release, so `convert --paddle` writes nothing. That "
    "release lacks the op, lacks an attribute that is not at its default, needs another operand, or cannot "
    "hold a number. Export the model again with that release. An op that gains an attribute is also "
    "refused while it has an unknown one, which may hold that value under another name.",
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
