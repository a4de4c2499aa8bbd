"""Why Paddle fails on a saved model whose ops are each sound."""

from collections.abc import Collection, Iterator

from pirls.base.wording import shortened
from pirls.dialects.releases import Release, release_of_version
from pirls.ir.operations import Operation
from pirls.ir.problems import Part, Problem
from pirls.ir.program import Program
from pirls.lint.examples import EMPTY_JSON, chain, unary
from pirls.lint.rule import Rule
from pirls.lint.rules.known_failures import KNOWN_FAILURE

# The ops that the checks here look at.
NAMING_OPS = ("pd_op.data", "pd_op.fetch", "builtin.constant")
_NAMES_CLASH_SINCE = 2  # a format version

UNVERSIONED_MODEL = Rule(
    "unversioned-model",
    "error",
    "The JSON states format version 0, which belongs to no release. pirls reads it as the oldest release "
    "whose signatures fit best, and `pirls convert` writes that release's version.",
    failing=EMPTY_JSON.replace('"version": 4', '"version": 0'),
    passing=EMPTY_JSON.replace('"version": 4', '"version": 1'),
)
OUTPUT_NAMED_AS_INPUT = Rule(
    "output-named-as-input",
    "error",
    "A `fetch` has the name of an input, on which the predictor fails from Paddle 3.1 on. For a program of "
    "3.0 this is a warning, unless `--paddle` is given.",
    failing=chain(unary("fetch", 'col:0,name:"x"')),
    passing=chain(unary("fetch", 'col:0,name:"y"')),
)


def check_version(program: Program, target: Release | None) -> Iterator[Problem]:
    if program.is_unversioned:
        fitting = release_of_version(program.version)
        yield UNVERSIONED_MODEL.at(
            program.module,
            f'Paddle 3.0, 3.2 and 3.3 fail on format version 0 with "map::at"; the ops fit {fitting.name}, '
            f"so run `pirls convert --paddle {(target or fitting).name} MODEL -o NEW.json`",
            Part("attribute", "version"),
        )


def check_output_names(ops: Collection[Operation], own: Release, target: Release | None) -> Iterator[Problem]:
    fails = (target or own).version >= _NAMES_CLASH_SINCE
    if target and not fails:
        return
    inputs = {_text(op, "name") for op in ops if op.name == "pd_op.data"}
    for op in ops:
        if op.name == "pd_op.fetch" and (name := _text(op, "name")) and name in inputs:
            problem = OUTPUT_NAMED_AS_INPUT.at(
                op,
                "this output has an input's name, so from Paddle 3.1 on the predictor fails with "
                f'"More than one shadow output named with {shortened(name)} found"; rename the output',
                Part("attribute", "name"),
            )
            yield problem if fails else problem._replace(severity="warning")


def constants_without_data(constants: Collection[Operation], program: Program) -> Iterator[Problem]:
    """Reports a constant that names a tensor which no parameter loads. Only its first process had it."""
    if not constants:
        return
    loaded = {_text(op, "parameter_name") for op in program.block.ops if op.name == "builtin.parameter"}
    for op in program.walk():
        is_read = op.name == "builtin.constant" and any(value.uses for value in op.results)
        if is_read and (name := _text(op, "value")) and name not in loaded:
            problem = KNOWN_FAILURE.at(
                op,
                "a saved model holds no data for `builtin.constant`, so Paddle fails with "
                f'"Cannot find {shortened(name)} in scope"; deploy the model as it was exported',
                Part("attribute", "value"),
            )
            # Without a header, this may be the print of a program that is running.
            yield problem if program.origin == "print" else problem._replace(severity="error")
            return  # Paddle stops at the first, and one cure serves all


def _text(op: Operation, attribute: str) -> str:
    held = op.attributes.get(attribute)
    return held.value if held and isinstance(held.value, str) else ""
