"""Problems that many ops share, each reported once with a count."""

from bisect import insort
from collections.abc import Iterable, Iterator

from pirls.ir.findings import Problem, counted
from pirls.ir.operations import Operation


def _position(problem: Problem) -> list[tuple[int, int]]:
    op, steps = problem.op, []
    while block := op.block:
        blocks = [each for region in block.op.regions for each in region.blocks]
        steps.append((blocks.index(block), block.ops.index(op)))
        op = block.op
    return steps[::-1]


class Causes:
    def __init__(self) -> None:
        self._groups: dict[str, list[Problem]] = {}  # by message, each in source order
        self._noted: dict[Operation, list[Problem]] = {}
        self._edited = False  # until then, ops are noted in source order

    def note(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self._noted.setdefault(problem.op, []).append(problem)
            group = self._groups.setdefault(problem.message, [])
            if self._edited:
                insort(group, problem, key=_position)
            else:
                group.append(problem)

    def forget(self, op: Operation) -> None:
        """The op is gone, or about to be noted again. It may never have been noted."""
        self._edited = True
        for problem in self._noted.pop(op, ()):
            self._groups[problem.message].remove(problem)
            if not self._groups[problem.message]:
                del self._groups[problem.message]

    def problems(self) -> Iterator[Problem]:
        for message, group in self._groups.items():
            count = f" ({counted(len(group), 'op')}; the first is here)" if len(group) > 1 else ""
            yield group[0]._replace(message=message + count)
