"""The findings of readers and writers, which lie below this layer and so give these rules by name."""

from pirls.lint.examples import EMPTY_JSON, HEADER, INPUT, braced
from pirls.lint.rule import Rule
from pirls.lint.rules.migration import MIGRATION_RULES

_INPUT = INPUT.replace("[2]", "[2],stop_gradient:[true]")


def _exact(ops: str) -> str:
    return HEADER + braced(ops)


def _user_op(attribute: str) -> str:
    return _exact(f'(%0) = "custom_op.noise" () {{{attribute}}} : () -> tensor<2xf32>')


_PI = braced(
    '(%0) = "pd_op.full" () {dtype:float64,place:Place(cpu),shape:[1],stop_gradient:[true],value:3.14159}'
    " : () -> tensor<1xf64>"
)

SYNTAX_ERROR = Rule(
    "syntax-error",
    "error",
    "The text or the JSON cannot be parsed. In text, the rest of the file is still checked, "
    "and the results of the broken line count as defined.",
    failing=_INPUT.replace("[2]", "[2"),
    passing=_INPUT,
)
SHORT_OP = Rule(
    "short-op",
    "error",
    "An op is written in the short form, or lacks its types, and Paddle knows neither. "
    "`--fix` expands it, and `pirls opt` takes it as it is. If it cannot be expanded, the finding says why.",
    failing='%0 = data(name="x", shape=[2], place=cpu)',
    passing=_INPUT,
)
INVALID_STRUCTURE = Rule(
    "invalid-structure",
    "error",
    "The JSON is well formed, but a key is missing or holds something that the format does not allow.",
    failing=EMPTY_JSON.replace('"ops": []', '"ops": 0'),
    passing=EMPTY_JSON,
)
INVALID_ENCODING = Rule(
    "invalid-encoding",
    "error",
    "The file's bytes cannot be read as a program. It is binary, ends in the zero bytes of an unfinished "
    "download, or has a byte inside a program that is not UTF-8. Text may be UTF-16, but Paddle loads JSON "
    "only as UTF-8. "
    "In the example, `\\xe9` stands for that one byte.",
    failing=_INPUT.replace('"x"', '"caf\udce9"'),
    passing=_INPUT.replace('"x"', '"café"'),
)
NO_PROGRAM = Rule(
    "no-program",
    "error",
    "The file is empty, or holds nothing that looks like PIR. If it holds a message of Paddle's, the finding "
    "gives the cause. Weights in a folder without a program get this too.",
    failing="Exported the model.",
    passing="Exported the model.\n" + braced(_INPUT),
)
NEWER_FORMAT = Rule(
    "newer-format",
    "warning",
    "The file states a format version that is newer than pirls knows. It is read as the newest known "
    "one, so findings about ops that have changed since may be wrong.",
    failing=_exact(_INPUT).replace("version=4", "version=99"),
    passing=_exact(_INPUT),
)

PROGRAM_COUNT = Rule(
    "program-count",
    "error",
    "A conversion needs exactly one program. Copy the one that you want from a log to a file of its own.",
    failing=f"{_exact(_INPUT)}\n{_exact(_INPUT)}",
    passing=_exact(_INPUT),
)
NO_JSON_FORM = Rule(
    "no-json-form",
    "error",
    "The program holds something that Paddle cannot save, such as an op lowered to a kernel, "
    "or the pointer in a Python op.",
    failing=_exact(_INPUT.replace("pd_op.data", "data(phi_kernel)")),
    passing=_exact(_INPUT),
)
NOT_SAVED = Rule(
    "not-saved",
    "warning",
    "Something in the input is left out of the output. Mostly it is what Paddle drops too when it saves.",
    failing=_exact(_INPUT.replace("place:", "origin_id:7,place:")),
    passing=_exact(_INPUT),
)
ASSUMED_RELEASE = Rule(
    "assumed-release",
    "warning",
    "The text does not say which Paddle printed it, so pirls chose the release whose signatures fit best. "
    "Pass `--from-paddle`, or add a header. JSON of format version 0 is chosen in the same way.",
    failing=braced(_INPUT),
    passing=_exact(_INPUT),
)
ASSUMED_DEFAULT = Rule(
    "assumed-default",
    "warning",
    "Paddle's print leaves out something that the JSON needs, so pirls took the usual value. "
    "Examples are a loop's attributes, a tensor array's dims, and whether the program is trainable.",
    failing=braced(INPUT),
    passing=HEADER + braced(INPUT),
)
ASSUMED_ATTRIBUTE_TYPE = Rule(
    "assumed-attribute-type",
    "warning",
    "No signature gives the type of a number, so it is taken as Int32 or Float. "
    "Write a tag, or declare the op.",
    failing=_user_op("seed:1"),
    passing=_user_op("seed:(Int64)1"),
)
ROUNDED_FLOAT = Rule(
    "rounded-float",
    "warning",
    "Paddle prints six digits of a float, so this one may have lost some. "
    "Write them all, or start from the model's JSON.",
    failing=_PI,
    passing=_PI.replace("3.14159", "3.141592653589793"),
)

# `convert` gives these, and `check` does not.
CONVERSION_RULES = (
    PROGRAM_COUNT,
    NO_JSON_FORM,
    NOT_SAVED,
    ASSUMED_RELEASE,
    ASSUMED_DEFAULT,
    ASSUMED_ATTRIBUTE_TYPE,
    ROUNDED_FLOAT,
    *MIGRATION_RULES,
)
