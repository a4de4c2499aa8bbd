"""Reads a program of a running Paddle, without importing Paddle."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from pirls.dialects.releases import release_named
from pirls.dialects.spelling import spell_attribute
from pirls.ir.attributes import from_plain

_OP = re.compile(r'^ *\([^()\n]*\) = "([^"\n]+)"(?: \[id:\d+\])?( \([^()\n]*\) \{)?(?=(.?))', re.MULTILINE)


def is_live(given: object) -> bool:
    return type(given).__name__ == "Program" and type(given).__module__.partition(".")[0] == "paddle"


def with_call_stacks(program: Any) -> str:
    """Its print, with the `op_callstack` that Paddle leaves out of that."""
    text = str(program)
    ops = list(_walk(program.global_block())) if hasattr(program, "global_block") else []
    printed = list(_OP.finditer(text))
    if [found[1] for found in printed] != [op.name() for op in ops]:
        return text  # no stack is better than another op's
    pieces, done = [], 0
    for found, op in zip(printed, ops, strict=True):
        if found[2] and op.has_attr("op_callstack") and (frames := op.callstack):
            stack = spell_attribute(from_plain("str[]", frames), True)
            pieces += [text[done : found.end()], f"op_callstack:{stack}", "" if found[3] == "}" else ","]
            done = found.end()
    return "".join([*pieces, text[done:]])


def _walk(block: Any) -> Iterator[Any]:
    for op in getattr(block, "ops", ()):
        if callable(getattr(op, "blocks", None)):  # the ops of the old IR have none
            yield op
            for inner in op.blocks():
                yield from _walk(inner)


def running_release() -> str | None:
    """The release of the Paddle that this process has imported, if pirls knows it."""
    running = ".".join(str(getattr(sys.modules.get("paddle"), "__version__", "")).split(".")[:2])
    return running if release_named(running) else None
