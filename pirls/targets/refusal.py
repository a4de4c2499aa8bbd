"""How a target turns an op down."""


class Unfaithful(Exception):
    """The target has no form of an op that computes the same. The message follows the op's name."""

    def __init__(self, message: str, attribute: str = "") -> None:
        super().__init__(message)
        self.attribute = attribute
