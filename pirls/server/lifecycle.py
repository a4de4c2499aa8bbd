"""Which messages a server may act on, from its start to its exit."""

from lsprotocol import types as lsp


class Lifecycle:
    def __init__(self) -> None:
        self.is_initialized = self.is_shut_down = False
        self.exit_code = 0

    def refusal(self, method: str) -> lsp.ResponseError | None:
        """Why a message is out of place now. A request gets this answer, and a notification is dropped."""
        if method == lsp.EXIT:
            return None
        if self.is_shut_down:
            return lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "only `exit` may follow `shutdown`")
        if method == lsp.INITIALIZE:
            again = lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "`initialize` may be sent only once")
            return again if self.is_initialized else None
        if not self.is_initialized:
            return lsp.ResponseError(lsp.ErrorCodes.ServerNotInitialized, "`initialize` must come first")
        return None

    def exit(self) -> None:
        self.exit_code = 0 if self.is_shut_down else 1
