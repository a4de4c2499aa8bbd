"""What moving a program to another Paddle release reports."""

from pirls.lint.rule import Rule

CANNOT_MIGRATE = Rule(
    "cannot-migrate",
    "error",
    "An op would not mean the same in the target release, so `convert --paddle` writes nothing. The target "
    "lacks the op, lacks an attribute that is not at its default, needs another operand, or cannot hold a "
    "number. Export the model again with the target release.",
)
NARROWED_FLOAT = Rule(
    "narrowed-float",
    "warning",
    "The target release stores an attribute as a 32-bit float, so `convert --paddle` rounds it. "
    "That matters only to a model that computes in float64.",
)
