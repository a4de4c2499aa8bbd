"""Ops that work on each element by itself."""

from pirls.targets.legacy.regular import regular

regular("relu tanh sigmoid")
regular("add")
