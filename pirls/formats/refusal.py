"""How a format or a target turns an op down."""


class Unfaithful(Exception):
    """No form of an op there computes the same. The message follows the op's name."""

    def __init__(self, message: str, argument: str = "", cure: str = "") -> None:
        super().__init__(message)
        self.argument = argument  # the attribute or the operand at fault
        self.cure = cure
        self.keeps_model = False  # the cure is only an option of the conversion
