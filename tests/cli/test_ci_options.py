"""What a CI job or a hook asks of `check` and `format`."""

import json
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import pirls
from dev import ROOT
from pirls.cli.main import main
from pirls.lint.examples import checked_for

UNDEFINED = '{\n    (%0) = "pd_op.relu" (%9) {stop_gradient:[true]} : (tensor<2xf32>) -> tensor<2xf32>\n}\n'
LEAKY = checked_for("3.0", "leaky_relu", "negative_slope:0.5")
WARNED = checked_for("3.3", "relu").replace("version=4", "version=99")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in {"undefined.pir": UNDEFINED, "leaky.pir": LEAKY, "warned.pir": WARNED}.items():
        Path(name).write_text(text)
    return lambda *words: (main(list(words)), *capsys.readouterr())


@pytest.fixture
def found(run):
    return lambda *words: json.loads(run("check", "--output-format", "json", *words)[1])


def test_strict_fails_on_warnings_but_not_on_hints(run):
    assert run("check", "warned.pir")[0] == 0
    status, out, _ = run("check", "--strict", "warned.pir", "--output-format", "junit")
    assert (status, ElementTree.fromstring(out).get("failures")) == (1, "1")
    Path("pirls.toml").write_text('severity = { newer-format = "hint" }')
    assert run("check", "--strict", "warned.pir")[0] == 0


@pytest.mark.parametrize(
    ("configuration", "flags", "rules"),
    [
        ("", "--select undefined-value", {"undefined-value"}),
        ("", "--ignore undefined-value", {"newer-format"}),
        ("", "--ignore undefined-value,newer-format", set()),
        ("", "--select undefined-value --select newer-format --ignore newer-format", {"undefined-value"}),
        ('select = ["newer-format"]', "--select undefined-value", {"undefined-value"}),
        ('ignore = ["undefined-value"]', "--select undefined-value", {"undefined-value"}),
        ('ignore = ["undefined-value"]', "--ignore newer-format", set()),
    ],
)
def test_select_replaces_and_ignore_adds(found, configuration, flags, rules):
    Path("pirls.toml").write_text(configuration)
    assert {finding["rule"] for finding in found(".", *flags.split())} == rules


def test_a_wrong_rule_is_a_usage_error(run):
    status, _, err = run("check", ".", "--select", "undefined-valu")
    assert (status, "in `--select`; did you mean `undefined-value`?" in err) == (2, True)
    status, _, err = run("check", ".", "--ignore", "syntax-error")
    assert (status, "cannot be changed" in err) == (2, True)


@pytest.mark.parametrize("text", [LEAKY, LEAKY.split("\n", 1)[1], UNDEFINED])
def test_several_releases_find_what_each_does_once(found, text):
    Path("a.pir").write_text(text)
    alone = {str(each) for name in ("3.0", "3.1", "3.3") for each in found("a.pir", "--paddle", name)}
    together = found("a.pir", "--paddle", "3.0,3.1", "--paddle", "3.3")
    assert sorted(map(str, together)) == sorted(alone)
    assert [each._asdict() for each in pirls.check("a.pir", paddle=["3.0", "3.1", "3.3"])] == together
    Path("pirls.toml").write_text('paddle = ["3.3", "3.0", "3.1"]')
    assert found("a.pir") == together


@pytest.mark.parametrize("listed", ['["3.0"]', '["3.0", "3.1"]'])
def test_a_list_of_releases_affects_only_checking(run, found, listed):
    commands = [("convert", "leaky.pir"), ("info", "leaky.pir"), ("explain", "leaky_relu")]
    before = [run(*command) for command in commands]
    Path("pirls.toml").write_text(f"paddle = {listed}")
    assert [run(*command) for command in commands] == before
    assert {finding["rule"] for finding in found("leaky.pir")} == {"incompatible-op"}
    assert found("leaky.pir", "--paddle", "3.3") == []


def test_wildcards_are_expanded_unless_a_file_has_that_name(run, found):
    Path("a/b").mkdir(parents=True)
    for name in ("a/b/x1.pir", "a/b/x[1].pir"):
        Path(name).write_text(UNDEFINED)
    assert [Path(finding["path"]).name for finding in found("a/**/*.pir")] == ["x1.pir", "x[1].pir"]
    assert [finding["path"] for finding in found("a/b/x[1].pir")] == ["a/b/x[1].pir"]
    assert run("format", "a/?/*.pir")[2] == "2 files unchanged.\n"
    assert run("check", "*.nothing")[0] == 2


def test_format_can_skip_an_excluded_file(run):
    Path("pirls.toml").write_text('exclude = ["ugly.pir"]')
    Path("ugly.pir").write_text(UNDEFINED.replace("    ", "\t"))
    assert run("format", "--check", "ugly.pir")[0] == 1
    assert run("format", "--check", "--force-exclude", "ugly.pir")[0] == 0


def test_the_hooks_take_a_file_that_starts_with_a_dash(run):
    check, format = re.findall(r"entry: pirls (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())
    Path("-dash.pir").write_text(UNDEFINED.replace("    ", "\t"))
    status, out, _ = run(*shlex.split(check), "--fix", "-dash.pir", "leaky.pir")
    assert (status, "-dash.pir:2:" in out) == (1, True)
    assert run(*shlex.split(format), "-dash.pir")[0] == 0
    assert Path("-dash.pir").read_text() == UNDEFINED


def test_paths_are_relative_in_a_linked_checkout(run, tmp_path, monkeypatch):
    Path("real").mkdir()
    Path("link").symlink_to("real")
    Path("real/m.pir").symlink_to("../undefined.pir")
    monkeypatch.chdir("link")
    assert ",file=m.pir," in run("check", str(tmp_path / "link"), "--output-format", "github")[1]


def test_github_is_told_of_the_errors_that_it_hides(run):
    line = UNDEFINED.splitlines()[1]
    ops = [line.replace("%0", f"%{number}").replace("(%9) {", f"(%x{number}) {{") for number in range(12)]
    Path("many.pir").write_text("\n".join(["{", *ops, "}"]))
    notice, *errors = run("check", "many.pir", "undefined.pir", "--output-format", "github")[1].splitlines()
    assert notice.startswith("::notice ")
    assert "all 13 errors" in notice
    assert (len(errors), "file=undefined.pir" in errors[1]) == (13, True)


def test_sarif_tells_findings_on_one_line_apart_wherever_they_move(run):
    def fingerprints():
        results = json.loads(run("check", "m.json", "--output-format", "sarif")[1])["runs"][0]["results"]
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]

    shutil.copy(ROOT / "tests/data/cases/two_on_one_line.json", "m.json")
    before = fingerprints()
    assert len(set(before)) == len(before) > 1
    Path("m.json").write_text("\n " + Path("m.json").read_text())
    assert fingerprints() == before
