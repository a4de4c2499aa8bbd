import pytest

import pirls
from pirls.base.spans import Span
from pirls.dialects.releases import release_named
from pirls.documents.config.configuration import options_for
from pirls.documents.document import Document
from pirls.documents.fixing import fixed
from pirls.models.discovery import discover

UNDEFINED = '(%0) = "pd_op.relu" (%9) {stop_gradient:[true]} : (tensor<2xf32>) -> tensor<2xf32>'
DATA = (
    '(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2],stop_gradient:[true]}'
    " : () -> tensor<2xf32>"
)


def program(*lines):
    return "{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text=None):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((program(UNDEFINED) if text is None else text).encode())
        return name

    return write


def severities(findings, rule="undefined-value"):
    return [finding.severity for finding in findings if finding.rule == rule]


def test_the_closest_configuration_wins_whole(write):
    write("pirls.toml", 'ignore = ["undefined-value"]')
    write("a/pyproject.toml", '[tool.pirls.severity]\nundefined-value = "hint"')
    write("b/pyproject.toml", '[project]\ndependencies = ["pirls"]')
    write("c/pyproject.toml", "[another tool's mistake")
    write("d/pyproject.toml", '[tool.pirls]\nignore = ["undefined-value"]')
    write("d/pirls.toml", "")
    found = {name: severities(pirls.check(write(f"{name}/deep/m.pir"))) for name in "abcd"}
    assert found == {"a": ["hint"], "b": [], "c": [], "d": ["error"]}


def test_a_string_gets_the_working_folders_and_changes_are_seen(write):
    write("pirls.toml", '\ufeff[severity]\r\nundefined-value = "warning"\r\n')
    assert severities(pirls.check(pirls.loads(program(UNDEFINED)))) == ["warning"]
    write("pirls.toml", 'select = ["redefined-value"]')
    assert pirls.check(pirls.loads(program(UNDEFINED))) == []


def test_syntax_errors_outlive_selection_and_comments(write):
    write("pirls.toml", "select = []")
    found = pirls.check(write("m.pir", program('(%0) = "pd_op.relu" (%9 {} // pirls: ignore[syntax-error]')))
    assert [finding.rule for finding in found] == ["syntax-error"]


@pytest.mark.filterwarnings("error")
def test_a_conversion_obeys_the_rules_of_its_warnings(write):
    write("pirls.toml", 'ignore = ["assumed-release"]')
    assert pirls.dumps(pirls.loads(program(DATA)))
    write("pirls.toml", 'severity.assumed-release = "error"')
    with pytest.raises(pirls.Error, match="assumed-release"):
        pirls.dumps(pirls.loads(program(DATA)))


def test_a_flag_overrides_the_target(write):
    write("pirls.toml", 'paddle = "3.1"\nignore = ["assumed-release"]')
    assert options_for("m.pir").paddle.name == "3.1"
    assert options_for("m.pir", paddle=release_named("3.2")).paddle.name == "3.2"
    assert pirls.dumps(pirls.loads(program(DATA)), to="text").startswith("// pir version=2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exlude = []", "unknown key `exlude`; did you mean `exclude`?"),
        ('exclude = "build"', "`exclude` must be a list of strings"),
        ('exclude = ["!"]', "bad pattern in `exclude`"),
        ("paddle = 3.3", "`paddle` must be a string in quotes, but is 3.3"),
        ('paddle = "2.6"', "choose from 3.0, 3.1"),
        ('ignore = ["undefined-valu"]', "did you mean `undefined-value`?"),
        ('ignore = ["syntax-error"]', "cannot be changed"),
        ('severity.invalid-structure = "hint"', "cannot be changed"),
        ('severity.undefined-value = "warn"', "did you mean `warning`?"),
        ('severity.undefined-value = "off"', "list it in `ignore`"),
        ("\nselect = [,", "line 2"),
        ("[tool.pirls]", "is for pyproject.toml"),
        ("[ops.custom_op.f]", 'as in [ops."custom_op.my_relu"]'),
        ('[ops."pd_op.relu"]', "cannot be declared"),
        ('[ops."custom_op.f"]\ninput = []', "did you mean `inputs`?"),
        ('[ops."custom_op.f"]\ninputs = ["x", "x?"]', "has `x` more than once"),
        ('[ops."custom_op.f"]\ninputs = ["x?[]"]', "must look like"),
        ('[ops."custom_op.f"]\nattributes.a = "float"', "did you mean `f32`?"),
        ('[ops."custom_op.f"]\noutputs = ["out"]\ninplace.out = "y"', "unknown input `y`"),
    ],
)
def test_a_mistake_names_its_file_and_cause(write, tmp_path, text, message):
    write("pirls.toml", text)
    with pytest.raises(pirls.Error) as raised:
        pirls.check(write("m.pir"))
    assert str(raised.value).startswith(str(tmp_path / "pirls.toml"))
    assert message in str(raised.value)
    assert raised.value.findings == []


def test_excludes_hold_for_folders_but_not_for_what_is_named(write):
    write("pirls.toml", 'exclude = ["build", "./top.pir", "*.old.pir", "!keep.old.pir"]')
    write("own/pirls.toml", 'exclude = ["b.pir"]')
    write("src/build/pirls.toml", "never read")
    kept = ["keep.old.pir", "own/a.old.pir", "src/top.pir"]
    for name in (*kept, "top.pir", "build/a.pir", "src/build/a.pir", "src/a.old.pir", "own/b.pir"):
        write(name)

    def found(path):
        return [name.replace("\\", "/") for name in discover(path)]

    assert found(".") == kept
    assert found("src") == ["src/top.pir"]
    assert found("build") == ["build/a.pir"]
    assert found("top.pir") == ["top.pir"]


@pytest.mark.parametrize(
    ("line", "count"),
    [
        (UNDEFINED + " // pirls: ignore[undefined-value]", 0),
        (UNDEFINED + '//pirls:ignore[redefined-value , undefined-value] see "why"', 0),
        (UNDEFINED.replace(" : ", "\n : ") + " // pirls: ignore[undefined-value]", 0),
        (UNDEFINED + " // pirls: ignore[redefined-value]", 1),
        (UNDEFINED + " // pirls: ignore[undefined]", 1),
        (UNDEFINED + "\n// pirls: ignore[undefined-value]", 1),
        (UNDEFINED.replace("]}", '],struct_name:"// pirls: ignore[undefined-value]"}'), 1),
        (UNDEFINED.replace("]}", '],struct_name:"a\n// pirls: ignore[undefined-value]\n"}'), 1),
    ],
)
def test_comments(line, count):
    document = Document(program(line))
    assert document.source.errors() == []
    assert len(severities(document.diagnostics())) == count


def test_a_comment_takes_effect_as_it_is_typed_and_deleted():
    document = Document(program(*[""] * 4, UNDEFINED))
    end, comment = 4 + len(UNDEFINED), " // pirls: ignore[undefined-value]"
    document.edit(Span(5, end, 5, end), comment)
    assert severities(document.diagnostics()) == []
    document.edit(Span(5, end, 5, end + len(comment)), "")
    assert severities(document.diagnostics()) == ["error"]


def test_fixing_leaves_what_is_ignored(write):
    stale = '(%1) = "pd_op.relu" (%0) {stop_gradient:[true]} : (tensor<3xf32>) -> tensor<2xf32>'
    text, excused = program(DATA, stale), program(DATA, stale + " // pirls: ignore[operand-type-mismatch]")
    assert fixed(text, options_for(None))[0] != text
    assert fixed(excused, options_for(None))[0] == excused
    write("pirls.toml", 'ignore = ["operand-type-mismatch"]')
    assert fixed(text, options_for(None))[0] == text
