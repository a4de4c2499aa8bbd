import pytest

from pirls.base.spans import Edit, apply_edits
from pirls.dialects import catalog
from pirls.dialects.enumerations import is_allowed
from pirls.dialects.releases import RELEASES
from pirls.documents.document import Document
from pirls.ide.completion import completions_at, signature_help_at
from pirls.ide.op_lines import as_plain, as_snippet, field
from tests.ide.marked import marked

VALUES = """\
    (%shape) = "my.op" () {} : () -> tensor<2xi64>
    (%x) = "my.op" () {note:"中😀"} : () -> tensor<2x3xf32>
"""


def at(line, ask=completions_at, above=VALUES, version=4):
    below = '    (%later) = "my.op" () {} : () -> tensor<f32>'
    fixture = marked(f"// pir version={version}\n{{\n{above}    {line}\n{below}\n}}")
    return fixture.text, ask(Document(fixture.text), *fixture.cursor)


def labels(line, **options):
    return [item.label for item in at(line, **options)[1].items]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_every_inserted_op_parses(release):
    items = at("$0", version=release.version)[1].items
    assert {item.label for item in items} == set(catalog.op_names(release))
    lines = "\n    ".join(as_plain(item.text) for item in items)
    source = Document(f"// pir version={release.version}\n{{\n{VALUES}    {lines}\n}}").source
    assert [(source.lines[error.span.line], error.message) for error in source.errors()] == []
    assert len(source.programs[0].block.ops) == len(items) + 2


RELU = '"pd_op.relu" (%x) {} : (tensor<2x3xf32>) -> tensor<2x3xf32>'


@pytest.mark.parametrize(
    ("line", "label", "expected"),
    [
        ("rel$0", "pd_op.relu", f"(%3) = {RELU}"),
        ('(%y) = "pd_op.re$0', "pd_op.relu", f"(%y) = {RELU}"),
        ('(%y, %z) = "pd_op.re$0"', "pd_op.relu", f"(%y) = {RELU}"),
        ('(%y) = "pd_op.e$0xp" (%x)', "pd_op.relu", '(%y) = "pd_op.relu" (%x)'),
        ('(%y) = "pd_op.conv2d" () {gr$0}', "groups", '(%y) = "pd_op.conv2d" () {groups:1}'),
        ('() = "pd_op.pad3d" () {mode:"r$0"}', "reflect", '() = "pd_op.pad3d" () {mode:"reflect"}'),
        (
            '() = "pd_op.pad3d" () {a:"😀,",mode:"$0',
            "reflect",
            '() = "pd_op.pad3d" () {a:"😀,",mode:"reflect"',
        ),
        ('() = "pd_op.cast" () {dtype:$0', "int64", '() = "pd_op.cast" () {dtype:int64'),
        ('() = "my.op" () {} : (tensor<2xf$0>)', "f16", '() = "my.op" () {} : (tensor<2xf16>)'),
    ],
)
def test_accepting(line, label, expected):
    text, found = at(line)
    item = next(item for item in found.items if item.label == label)
    edits = [Edit(found.span, as_plain(item.text)), *filter(None, [item.also])]
    assert f"    {expected}" in apply_edits(text, edits).split("\n")


@pytest.mark.parametrize("closing", ["", ")"])
def test_operands(closing):
    assert labels(f'(%y) = "pd_op.reshape" (%$0{closing}') == ["%x", "%shape"]
    line = f'(%y) = "pd_op.reshape" (%x, $0{closing}'
    assert labels(line) == ["%shape", "%x"]
    found = at(line, signature_help_at)[1]
    assert found.operands[found.active].startswith("shape:")


def test_a_far_value_is_found_by_its_prefix():
    above = VALUES + "".join(f'    (%{n}) = "my.op" () {{}} : () -> tensor<f32>\n' for n in range(500))
    assert len(labels('(%y) = "pd_op.relu" (%$0', above=above)) == 200
    assert labels('(%y) = "pd_op.relu" (%sh$0', above=above) == ["%shape"]


def test_only_missing_attributes():
    line = '(%y) = "pd_op.matmul" (%x, %x) {$0,transpose_x:true}'
    assert labels(line) == ["transpose_y", "stop_gradient"]


def test_snippets_escape():
    assert as_snippet(f"$ {field('a}')} {field('b')}") == r"\$ ${1:a\}} ${2:b}"


def test_every_default_is_allowed_and_a_typo_is_not():
    assert not is_allowed("pd_op.conv2d", "data_format", "NCWH")
    for release in RELEASES:
        for name in catalog.op_names(release):
            for spec in catalog.lookup(name, release).attributes:
                assert not isinstance(spec.default, str) or is_allowed(name, spec.name, spec.default), name


@pytest.mark.parametrize("name", ["pd_op.if", "pd_op.while"])
def test_control_flow_starts_with_the_nearest_condition(name):
    flags = '    (%go, %mask) = "my.op" () {} : () -> tensor<b>, tensor<4xb>\n'
    text, found = at("$0", above=flags + VALUES)
    line = as_plain(next(item.text for item in found.items if item.label == name))
    assert "%go" in line.split("\n")[0]
    assert Document(apply_edits(text, [Edit(found.span, line)])).diagnostics() == Document(text).diagnostics()


def accepted(name):
    text, found = at("$0")
    line = as_plain(next(item.text for item in found.items if item.label == name))
    return line, Document(apply_edits(text, [Edit(found.span, line)]))


@pytest.mark.parametrize(
    ("name", "written", "blank"),
    [
        ("pd_op.softmax", "{axis:-1}", []),
        ("pd_op.leaky_relu_", "{negative_slope:0.01}", []),
        (
            "pd_op.batch_norm",
            "epsilon:1e-05,is_test:<#AttrNull>,momentum:0.9",
            ["is_test", "use_global_stats"],
        ),
        ("pd_op.fetch", "name:<#AttrNull>", ["col", "name"]),
        ("builtin.constant", "value:<#AttrNull>", ["value"]),
        ("builtin.parameter", "parameter_name:<#AttrNull>", ["parameter_name"]),
    ],
)
def test_an_attribute_has_its_real_default_or_is_an_error(name, written, blank):
    line, document = accepted(name)
    assert written in line
    errors = [found.message for found in document.diagnostics() if found.severity == "error"]
    assert sorted(message.split("`")[1] for message in errors if "is not filled in" in message) == blank
