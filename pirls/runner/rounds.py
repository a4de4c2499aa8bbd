"""The inputs that `compare` gives both sides in turn, on one predictor each, and what comes of them."""

from collections.abc import Sequence
from typing import NamedTuple

from pirls.runner.comparing import Comparer, Gap, paired
from pirls.runner.failure import Failure
from pirls.runner.feed import Feed, is_mostly_made_up, redrawn, types_of, with_types
from pirls.runner.other_formats import Types
from pirls.runner.sizing import Place, Sizing
from pirls.runner.subject import Say
from pirls.runner.trial import Output, Trial

_MORE_DRAWS = 8  # before outputs count as deaf: two inputs may well give the same class


class Round(NamedTuple):
    feeds: Sequence[Feed]  # enough to show it again: the predictor's first, and its own
    gaps: list[Gap]


class Outcome(NamedTuple):
    rounds: list[Round]
    lone: tuple[list[Output], list[Output]]  # the outputs that only A has, and only B
    is_deaf: bool  # no output follows the input


class Stopped(Exception):
    """One side has failed, on the last of its trial's feeds."""

    def __init__(self, trial: Trial, failure: Failure) -> None:
        self.trial, self.failure = trial, failure


class Rounds:
    """Runs the first feed, then other numbers at its size, and then the second size."""

    def __init__(self, comparer: Comparer, trials: Sequence[Trial], say: Say) -> None:
        self._comparer, self._trials, self._say = comparer, trials, say
        self._first = trials[0].feeds[0]
        self._must_follow = is_mostly_made_up(self._first)

    def run(self, declared: Types, start: Types, free: Sequence[Place], given: Sequence[Place]) -> Outcome:
        """The second size is `start`, with other sizes for the `free` dims. Raises `Stopped`."""
        first = second = types_of(self._first)
        if free or start != first:
            # B must take whatever the first program does.
            sizing = Sizing([trial.subject for trial in self._trials if trial.subject.model][:1], declared)
            choices = sizing.resized(start, free, given)
            sizing.tell_faults(second := next(choices), self._say)
        try:
            outcome: Outcome | None = self._at(second, 1)
        except Stopped as stopped:
            if types_of(stopped.trial.feeds[-1]) == first:
                raise
            if not free or self._runs(second):
                self._tell(first, second, ())
                raise
            refused = second
            second = next(
                (each for each in choices if each not in (refused, first) and self._runs(each)), start
            )
            outcome = None
        self._tell(first, second, free)
        outcome = outcome or self._at(second, 1)
        return self._at(second, _MORE_DRAWS) if outcome.is_deaf else outcome

    def _tell(self, first: Types, second: Types, free: Sequence[Place]) -> None:
        if second != first:
            changed = [f'"{name}" {[*type.dims]}' for name, type in second.items() if type != first[name]]
            self._say(f"the second size, on the same predictor: {', '.join(changed)}")
        if kept := sorted((name, at) for name, at in free if first[name].dims[at] == second[name].dims[at]):
            listed = ", ".join(f'dim {axis} of "{name}"' for name, axis in kept)
            self._say(f"found no second size that the model takes for {listed}")

    def _runs(self, types: Types) -> bool:
        """Whether a new predictor takes these sizes. Paddle is the judge; without it, either side is."""
        judges = [trial for trial in self._trials if trial.runtime.is_plain_paddle][:1] or self._trials
        feed = with_types(self._first, types)
        return any(not each.fed([feed]).failure(self._say) for each in judges)

    def _at(self, second: Types, draws: int) -> Outcome:
        feeds = [redrawn(self._first, draw) for draw in range(1 + draws * self._must_follow)]
        files = [self._comparer.files(str(at)) for at in range(len(feeds) + 1)]
        alike = [ours for ours, _ in files[: len(feeds)]]
        if second != types_of(self._first):
            feeds.append(with_types(self._first, second))
        sides = []
        for side, trial in enumerate(self._trials):
            try:
                sides.append(
                    trial.fed(feeds).run_each([each[side] for each in files[: len(feeds)]], self._say)
                )
            except Failure as failure:
                raise self._stop(trial, feeds, failure) from None
        ours, theirs = ([output.name for output in side[0]] for side in sides)
        names = {old: new for new, old in paired(ours, theirs, "output", self._say).items()}
        rounds = []
        for at, (first, other) in enumerate(zip(*sides, strict=True)):
            by_name = {output.name: output for output in other}
            pairs = [(output, by_name[names[output.name]]) for output in first if output.name in names]
            rounds.append(Round([feeds[0], feeds[at]][: at + 1], self._comparer.gaps(files[at], pairs)))
        lone = (
            [output for output in sides[0][0] if output.name not in names],
            [output for output in sides[1][0] if output.name not in names.values()],
        )
        can_pass = not lone[0] and not any(gap.is_too_wide for each in rounds for gap in each.gaps)
        is_deaf = can_pass and self._must_follow and not self._comparer.moves(alike, sides[0][0])
        return Outcome(rounds, lone, is_deaf)

    def _stop(self, trial: Trial, feeds: Sequence[Feed], failure: Failure) -> Stopped:
        """The stop, with the fewest feeds that fail. A hang is not waited for again."""
        if failure.is_hang:
            return Stopped(trial.fed(feeds[:1]), failure)
        for count in range(1, len(feeds)):
            if found := (shorter := trial.fed(feeds[:count])).failure(self._say):
                return Stopped(shorter, found)
        return Stopped(trial.fed(feeds), failure)
