"""What a measure is given, and the rows that it reports."""

from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.programs import Program, build

HEADER = "| Measure | pirls | Peer | Ratio | Target | Result |\n|---|--:|--:|--:|--:|---|"


class Setup(NamedTuple):
    paddle: Path  # a Python that has it
    compared: list[str]  # the programs to give to both pirls and a peer
    repeats: int
    onednn_models: list[tuple[str, str]]  # a model's folder, and the dims of its one input

    def program(self, name: str) -> Program:
        return build(name, self.paddle)


class Row(NamedTuple):
    measure: str
    pirls: float
    peer: float
    target: float | None
    unit: Literal["s", "MB", "ops"] = "s"

    def __str__(self) -> str:
        ratio = self.pirls / self.peer
        cells = (
            self.measure,
            self._amount(self.pirls),
            self._amount(self.peer),
            f"{ratio:.3f}×" if ratio < 1 else f"{ratio:.2f}×",
            "none" if self.target is None else f"{self.target:g}×",
            "" if self.target is None else "met" if ratio <= self.target else "**missed**",
        )
        return f"| {' | '.join(cells)} |"

    def _amount(self, amount: float) -> str:
        if self.unit != "s":
            return f"{amount:.0f} {self.unit}"
        return f"{amount:.2f} s" if amount >= 0.9995 else f"{amount * 1000:.3g} ms"


def heading(title: str) -> str:
    return f"| **{title}** | | | | | |"
