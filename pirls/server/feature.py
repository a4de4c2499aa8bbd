"""A request about one open file."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lsprotocol import types as lsp

from pirls.server.buffer import Buffer
from pirls.server.worker import Rank


class Feature(NamedTuple):
    method: str
    answer: Callable[[Buffer, Any, lsp.ClientCapabilities], object]  # runs on the file's worker
    options: object = None
    rank: Rank = Rank.QUICK
