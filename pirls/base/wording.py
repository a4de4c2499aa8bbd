"""Numbers and quotations in messages."""

GET_AGAIN = "download or export it again"
EMPTY = f"is empty; if it should be a model, {GET_AGAIN}"
CUT_SHORT = f"it may have been cut short, so {GET_AGAIN}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shortened(text: str, limit: int = 60) -> str:
    """Source text, made fit to quote in a one-line message."""
    return visible(text if len(text) <= limit else text[: limit - 1] + "…")


def counted_bytes(count: int) -> str:
    for power, unit in ((40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")):
        if count >> power:
            return f"{count:,} bytes ({count / (1 << power):,.1f} {unit})"
    return counted(count, "byte")


def visible(text: str) -> str:
    """Text from a file or its name, with whatever would not show, or would steer a terminal, escaped."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
