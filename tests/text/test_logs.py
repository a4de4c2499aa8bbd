"""Programs among other text. The logs are excerpts of what Paddle 3.3.1 printed for one `cond`."""

import re
from pathlib import Path

import pytest

from pirls.base.findings import Error
from pirls.base.spans import apply_edits
from pirls.documents.conversion import convert
from pirls.documents.document import Document
from pirls.documents.summary import summarise
from pirls.ide.completion import completions_at
from pirls.ide.hover import hover_at
from pirls.ide.navigation import definition_at
from pirls.ide.rename import rename_at
from pirls.text.edits.formatting import format_edits

LOGS = Path(__file__).parents[1] / "data" / "logs"
LOG = (LOGS / "cond.log").read_text("utf-8")
LINES = LOG.split("\n")
OPS = [13, 12, 12, 12]
OP_LINE = re.compile(r'\((?:%\d+(?:, )?)*\) = "')
GLOG = "I0102 08:15:00.000123  4242 pir_interpreter.cc:1700] "
DATA = '(%0) = "my.input" () {} : () -> tensor<4xf32>'
USE = '(%2) = "my.output" (%1) {} : (tensor<4xf32>) -> tensor<4xf32>'
FAULTY = f"{{\n    {DATA}\n    {USE}\n}}"
PREFIXES = [
    "",
    "41: ",
    GLOG,
    f"2195: {GLOG}",
    "2025-01-07T08:15:00.1234567Z ",
    "2025-01-07T08:15:00.1234567Z 41: ",
    "2024-04-15 11:01:42 ",
    "[08:15:00] ",
    "2024-04-15 11:01:42,123 - train - INFO - ",
    "2024-04-15 11:01:42,123-INFO: ",
    "[2024-04-15 11:01:42,123] [    INFO] export.py:31 - ",
    "[2024/04/15 11:01:42] ",
    "LAUNCH INFO 2024-04-15 11:01:42,123 ",
    "INFO:root:",
    "INFO     root:test_pass.py:31 ",
    "[rank0]: ",
    "[rank0] ",
    "interpreter_util.cc:1264 ",
    "[1,0]<stdout>:",
    "(Worker pid=12) ",
    "trainer-1  | ",
    "> ",
    "> > ",
    "E       ",
    "# ",
    "{:6}\t",
    "{}:",
    "run.log:{}:",
    "{:3} | ",
    "\x1b[32m41:\x1b[0m ",
    "^[[0m",
    "\ufeff",
    "build (3.11, cpu)\tRun tests\t2025-01-07T08:15:00.{:07}Z ",
    f"test\tUNKNOWN STEP\t2025-01-07T08:15:00.1234567Z 41: {GLOG}",
    "2025-01-07T08:15:00.{}Z stdout F ",
    "Jan  7 08:15:00 node-3 python[{}]: ",
    "[pod/trainer-7d9f/main] ",
    "<{:4}|gpu0> ",
    "\x1b[36m训练\x1b[0m ",
]
OTHER_CODE = """
```c++
void Nothing() {
}
class Program
{
};
void Run()
{
}
bool Match(pir::Operation* op) {
  if (op->name() == "pd_op.relu") {
    return true;
  }
  ^~~~
}
void Later() {
  ...
}
```
```python
feed = {
}
```
```json
{
}
```
```llvm
define void @f(i8* %0) {
  %1 = load i8*, i8** @p
}
```
```c++
for (auto& op : block) {
```
"""


def errors(text):
    return [
        (found.span.line, found.rule) for found in Document(text).diagnostics() if found.severity == "error"
    ]


def op_counts(text):
    return [sum(not op.broken for op in program.walk()) for program in Document(text).source.programs]


def fragments(text):
    return [program.fragment for program in Document(text).source.programs]


def prefixed(lines, prefix):
    return [prefix.format(number) + line for number, line in enumerate(lines, 1)]


@pytest.mark.parametrize("path", sorted(LOGS.glob("*.log")), ids=lambda path: path.name)
def test_a_real_log_has_no_errors_and_every_op_is_read(path):
    text = path.read_text("utf-8")
    assert errors(text) == []
    assert sum(op_counts(text)) == len(OP_LINE.findall(text))


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_prefix_changes_nothing_but_the_columns(prefix):
    lines = prefixed(LINES, prefix)
    assert (errors("\n".join(lines)), op_counts("\n".join(lines))) == ([], OPS)
    number = max(number for number, line in enumerate(lines) if '"pd_op.relu" [' in line)
    lines[number] = lines[number].replace("(%5)", "(%77)")
    document = Document("\n".join(lines))
    (error,) = (found for found in document.diagnostics() if found.severity == "error")
    assert (error.span.line, lines[number][error.span.column : error.span.end_column]) == (number, "%77")
    assert document.source.part_at(number, error.span.column)[0].name == "pd_op.relu"


def test_one_undefined_value_gives_one_error_on_its_line():
    uses = [(number, re.search(r'["\]] \((%\d+)', line)) for number, line in enumerate(LINES)]
    uses = [(number, use) for number, use in uses if use]
    assert len(uses) > 30
    for number, use in uses:
        line = LINES[number][: use.start(1)] + "%999" + LINES[number][use.end(1) :]
        assert errors("\n".join([*LINES[:number], line, *LINES[number + 1 :]])) == [
            (number, "undefined-value")
        ]


def test_programs_need_no_indentation():
    text = "\n".join(line.strip() for line in LINES)
    assert (errors(text), op_counts(text), any(fragments(text))) == ([], OPS, False)


@pytest.mark.parametrize("prefix", ["", "41: "])
@pytest.mark.parametrize(
    "rest", ["", f"\n{GLOG}Killed\n{GLOG}{USE}\n", "\n" + LOG], ids=["end", "glog", "log"]
)
def test_a_log_may_stop_anywhere(rest, prefix):
    for length in range(LOG.index(") = "), LOG.index("IR before"), 97):
        text = "\n".join(prefixed((LOG[:length] + rest).split("\n"), prefix))
        assert errors(text) == [], LOG[:length][-80:]
        assert summarise(Document(text), "log").programs >= 1
        if LOG in rest:
            assert op_counts(text)[-4:] == OPS


def test_a_log_may_start_anywhere():
    for start in range(0, LOG.index("IR before"), 53):
        assert errors(LOG[start:]) == [], LOG[start:][:80]


def test_a_dump_that_is_cut_short_says_so():
    found = [
        (d.span.line, d.severity)
        for d in Document("\n".join(LINES[:6])).diagnostics()
        if "cut short" in d.message
    ]
    assert found == [(5, "hint")]


@pytest.mark.parametrize("before", ["", GLOG, f"{GLOG}Program after the pass: ", "INFO:root:", "text = '''"])
@pytest.mark.parametrize("after", ["", "'''", f"{GLOG}done", f"\n{GLOG}done", ", which is wrong"])
def test_text_may_touch_the_braces(before, after):
    assert errors(f"log\n{before}{FAULTY}{after}\nmore") == [(3, "undefined-value")]


def test_other_languages_are_not_programs():
    text = f"# Title\n{OTHER_CODE}```\n{FAULTY}\n```{OTHER_CODE}"
    assert (op_counts(text), [rule for _, rule in errors(text)]) == ([2], ["undefined-value"])
    assert errors(OTHER_CODE) == [(0, "no-program")]


def test_an_empty_dump_is_a_program():
    assert op_counts("\n".join([*LINES[:4], "}", "IR before lowering = {", "}"])) == [0, 0]


@pytest.mark.parametrize(
    "text",
    [
        f"{DATA}\n{USE}",
        f"{GLOG}Running op: {USE}",
        f"```\n{{\n    {USE}\n```\n```c++\n}}\n```",
        FAULTY.replace("tensor<", "builtin.tensor<"),
        FAULTY.replace("{}", "{...}"),
        *(FAULTY.replace("\n", f"\n    {dots}\n", 1) for dots in ["...", "…", "// ...", "... 20 more ops"]),
        FAULTY.replace(DATA, '(%0) = "my.input" () ...'),
    ],
)
def test_a_fragment_gets_only_hints(text):
    found = Document(text).diagnostics()
    assert {diagnostic.severity for diagnostic in found} == {"hint"}
    assert "%1 is not defined" in [diagnostic.message for diagnostic in found]


@pytest.mark.parametrize(
    "text",
    [
        FAULTY.replace("%0", "%40"),
        FAULTY.replace("{}", '{note:"..."}'),
        FAULTY.replace("{}", '{note:"builtin.tensor<f32>"}'),
        f"...\n{FAULTY}\n...",
        f"{DATA.replace('tensor<', 'pd_op.tensor<')}\n\nThen:\n{FAULTY}",
    ],
)
def test_nothing_else_makes_a_fragment(text):
    assert [rule for _, rule in errors(text)] == ["undefined-value"]


@pytest.mark.parametrize(
    "line", ["some words", f"{GLOG}done", "12", f"E {DATA.replace('%0', '%50')}", USE[:30]]
)
def test_a_broken_line_between_braces_is_an_error_that_leaves_the_other_dumps_alone(line):
    text = "\n".join([*LINES[:5], line, *LINES[5:]]).replace(
        USE[:30], USE[:30].replace("%1", "%0").replace("%2", "%50")
    )
    assert errors(text) == [(5, "syntax-error")]
    assert op_counts(text)[1:] == OPS[1:]
    assert summarise(Document(text), "log").programs == len(OPS)


def test_a_broken_line_outside_braces_is_a_hint_but_is_never_lost():
    document = Document(f"It fails at\n{DATA}\n{USE[:30]}\nWhy?")
    assert {found.severity for found in document.diagnostics()} == {"hint"}
    assert format_edits(document.source) == []
    with pytest.raises(Error, match=r"closing quote|expected"):
        convert(document, "paste", to="text")


@pytest.mark.parametrize("prefix", PREFIXES)
def test_editor_features_stay_inside_their_dump(prefix):
    lines = prefixed(LINES, prefix)
    text = "\n".join(lines)
    document = Document(text)
    line = max(number for number, written in enumerate(lines) if '"pd_op.relu" [' in written)
    column = lines[line].index("%5") + 1
    assert hover_at(document, line, column).span.column == column - 1
    assert definition_at(document, line, column).line == line - 7
    assert "%5" in [item.label for item in completions_at(document, line, column).items]
    renamed = apply_edits(text, rename_at(document, line, column, "%chosen"))
    assert (renamed.count("%chosen"), renamed.replace("%chosen", "%5")) == (2, text)
