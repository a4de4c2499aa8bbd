"""Ops that the release does not have, and which op was meant."""

import re
from collections.abc import Callable, Sequence

from pirls.base.caches import content_cache
from pirls.base.suggestions import Suggestion, did_you_mean, is_slip, suggest
from pirls.base.wording import shortened
from pirls.dialects import catalog
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import DIALECTS, dialect_of
from pirls.dialects.releases import RELEASES
from pirls.ir.problems import NAME, Rename
from pirls.lint.examples import RELU
from pirls.lint.rule import FactProblem, Rule

UNKNOWN_OP = Rule(
    "unknown-op",
    "error",
    "The program's Paddle release has no op of this name. An op of an unknown dialect, or of one that users "
    "extend, is never an error. `--fix` corrects a slip of the keyboard, if only one op that is spelled "
    "nearly so takes these operands and attributes. It leaves a name that may be another function, such as "
    "`exp2` or `cot`; an editor offers each candidate as a quick fix.",
    failing=RELU.replace("relu", "rleu"),
    passing=RELU,
)

_FORMER_NAMES = {"builtin.get_parameter": "builtin.parameter"}
_NAMELESS = "this op has no name; Paddle prints that for an op that is not registered, and cannot run it"
# Functions of NumPy, SciPy, PyTorch, ONNX or Paddle's Python API that are a slip away from some op's name.
_OTHER_FUNCTIONS = frozenset(
    """acot acoth acsc acsch addbmm addmv addr asec asech asinc cosc cosd cosm coth csch erfc erfcinv erfi
    expi expm expn gammainc geglu isin log1m logm rand randn reglu sech signm sinc sind sinm sort splat sqrtm
    tand tanm time trig trim""".split()  # noqa: SIM905 - shorter than a list
)
_SHORTEST_WORD = 4  # nearly any change to a shorter name gives another function's
_DIGITS = re.compile(r"\d")


def check_op_name(name: str, table: OpTable, fits: Callable[[str], bool]) -> FactProblem | None:
    """The problem of a name without a signature. `fits` tells whether the op is right under another."""
    if not name:
        return UNKNOWN_OP.problem(_NAMELESS)
    dialect = dialect_of(name)
    if dialect is None:
        return _unknown_dialect(name, table)
    if dialect.open:
        return None
    if others := [release.name for release in RELEASES if catalog.lookup(name, release)]:
        return UNKNOWN_OP.problem(
            f"Paddle {table.release.name} has no `{name}`; it is in {', '.join(others)}"
        )
    if name in _FORMER_NAMES:
        return UNKNOWN_OP.problem(
            f"`{name}` is now `{_FORMER_NAMES[name]}`", NAME, Rename(_FORMER_NAMES[name])
        )
    prefix = f"{dialect.name}."
    short = name.removeprefix(prefix)
    message = f"`{shortened(name)}` is not an op"
    if meant := _in_another_dialect(short, table):
        return UNKNOWN_OP.problem(f"{message}{did_you_mean(meant)}").offering(Rename(meant))
    near, longer = _spelled_like(short, prefix, table)
    fitting = [each for each in near if fits(prefix + each)]
    if len(fitting) == 1 and _is_typo(short, fitting[0]):
        advice = Suggestion((fitting[0],)).advice(prefix)
        return UNKNOWN_OP.problem(message + advice, NAME, Rename(prefix + fitting[0]))
    fitting += (each for each in longer if each not in near and fits(prefix + each))
    listed = tuple(fitting or near)[:3]
    problem = UNKNOWN_OP.problem(message + Suggestion(listed).advice(prefix))
    return problem.offering(*(Rename(prefix + each) for each in listed))


@content_cache(1024)
def _spelled_like(short: str, prefix: str, table: OpTable) -> tuple[Sequence[str], Sequence[str]]:
    """The names that are near, and those of which it may be an abbreviation, as `sub` is."""
    siblings = [known.removeprefix(prefix) for known in table.names() if known.startswith(prefix)]
    longer = [each for each in siblings if "_" not in each and _abbreviates(short, each)]
    return suggest(short, siblings, most=len(siblings)).names, sorted(longer, key=len)


def _abbreviates(short: str, name: str) -> bool:
    is_cut = name.startswith(short) or (name.startswith(short[:1]) and name.endswith(short[1:]))
    return len(short) >= _SHORTEST_WORD - 1 and is_cut


def _is_typo(written: str, meant: str) -> bool:
    """Whether the name is a misspelling, rather than a function that Paddle lacks or calls otherwise."""
    written = written.lower()
    if written.endswith("_") != meant.endswith("_"):  # only one of them works in place
        return False
    written, meant = written.replace("_", ""), meant.replace("_", "")
    if written == meant:
        return True
    if written in _OTHER_FUNCTIONS or not is_slip(written, meant):
        return False
    if sorted(written) == sorted(meant):
        return True
    # A number or a first letter makes a relative: `exp2`, `conv1d`, `hswish`, `gamma`.
    is_relative = _DIGITS.findall(written) != _DIGITS.findall(meant) or written[0] != meant[0]
    return len(written) >= _SHORTEST_WORD and not is_relative


def _in_another_dialect(short: str, table: OpTable) -> str | None:
    return next(filter(table.signature, (f"{dialect}.{short}" for dialect in DIALECTS)), None)


def _unknown_dialect(name: str, table: OpTable) -> FactProblem | None:
    """Warns of a dialect that looks like a slip. It is no error, since anyone may add a dialect."""
    dialect, _, short = name.rpartition(".")
    meant = _in_another_dialect(short, table)
    if meant is None or (dialect and not suggest(dialect, [meant.partition(".")[0]]).close):
        return None
    problem = UNKNOWN_OP.problem(f"`{shortened(name)}` is in no known dialect{did_you_mean(meant)}")
    return problem._replace(severity="warning").offering(Rename(meant))
