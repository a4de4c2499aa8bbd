"""A request about one open file."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lsprotocol import types as lsp

from pirls.server.buffer import Buffer
from pirls.server.worker import Rank

Answer = Callable[[Buffer, Any, lsp.ClientCapabilities], object]


class Declined(Exception):
    """The answer is empty, and the user is shown why."""


class Feature(NamedTuple):
    method: str
    answer: Answer  # runs on the file's worker
    options: object = None
    rank: Rank = Rank.QUICK
    early: Answer | None = None  # from the lines alone, while a large file is read; None waits for that
    on_a_copy: bool = False  # for long work without checkpoints, which then keeps no other request waiting
