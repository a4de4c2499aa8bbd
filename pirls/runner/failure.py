"""How a runtime or a command failed."""

import re
import signal

from pirls.base.wording import shortened

_PADDLE_MESSAGE = re.compile(r"(?:\((?:[A-Z][a-z]+)+\)|\b[A-Z]\w+(?:Error|Met):) \S.*")
_LAST_WORDS = re.compile(r"(?:what\(\): +|^\[F [^\]]*\] *|^F\d{4} [^\]]*\] *)(\S.*)", re.MULTILINE)
_SOURCE = re.compile(r"\s*\(at \S+:\d+\)")
_OPERATOR = re.compile(r"\[operator < (\S+) > error\]")
_NUMBERS = re.compile(r"0x[0-9a-f]+|-?\d[\d, .e+-]*")
_WINDOWS_CRASHES = 0xC0000000  # and up; people search for them in hex


class Failure(Exception):
    """A run that failed. `cause` is one line, and `text` all that was said."""

    def __init__(
        self, cause: str, text: str = "", *, status: int | None = None, is_hang: bool = False
    ) -> None:
        super().__init__(cause)
        self.cause = shortened(_SOURCE.sub("", cause).strip(), 400)
        self.text = f"{text}\n{self.cause}"
        self.status = status  # of a process that has ended
        self.is_hang = is_hang
        operators = _OPERATOR.findall(text)
        self.op_name: str | None = operators[0] if operators else None

    def is_like(self, other: "Failure") -> bool:
        """Whether both fail in one way. Sizes and addresses may differ, as they do in a part of the model."""
        ours, theirs = ((each.status, each.op_name, _NUMBERS.sub("", each.cause)) for each in (self, other))
        return ours == theirs


def raised(message: str, log: str) -> Failure:
    """Paddle puts a stack above its message, and OpenVINO the places that passed it on."""
    found = _PADDLE_MESSAGE.findall(message.rpartition("Error Message Summary")[2])
    lines = [line for line in message.splitlines() if line.strip() and not _OPERATOR.search(line)]
    return Failure(found[0] if found else lines[-1] if lines else message, f"{log}\n{message}")


def ended(status: int, log: str) -> Failure:
    how = status_words(status)
    said = _LAST_WORDS.findall(log)
    if said and (message := _PADDLE_MESSAGE.search(log.rpartition("what():")[2])) and "what():" in log:
        said = [message[0]]
    return Failure(f"{how}: {said[0]}" if said else how, log, status=status)


def status_words(status: int) -> str:
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    return f"crash 0x{status:X}" if status >= _WINDOWS_CRASHES else f"exit status {status}"


def hung(seconds: float) -> Failure:
    return Failure(f"no result after {seconds:g} s; --timeout sets this limit", is_hang=True)
