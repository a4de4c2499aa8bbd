import json
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import pytest
import xmlschema

from dev import ROOT
from pirls.base.findings import Checked, Finding
from pirls.cli.reports import FORMATS

SCHEMAS = ROOT / "tests/data/schemas"
PATH = "模型 a,b:100%\n.pir"
MESSAGE = '<b>&"{0}" [x](1) 100%0A\n::error::\x1b\udc80 😀'
AWKWARD = [
    Checked(PATH, [Finding(PATH, 2, 3, 4, 1, kind, "syntax-error", MESSAGE) for kind in ("error", "hint")]),
    Checked("clean.pir", []),
]


def awkward(format):
    return "".join(FORMATS[format](AWKWARD, lambda text, role: text))


def valid_sarif(text):
    log = json.loads(text)
    schema = json.loads((SCHEMAS / "sarif-2.1.0-rtm.5.json").read_bytes())
    jsonschema.Draft4Validator(schema).validate(log)
    return log["runs"][0]


def valid_junit(text):
    root = ElementTree.fromstring(text.encode())
    xmlschema.validate(root, str(SCHEMAS / "junit-10.xsd"))
    return root


def test_github(pirls, tmp_path):
    status, out, err = pirls("check", str(tmp_path / "undefined.pir"), "--output-format", "github")
    assert (status, err) == (1, "Checked 1 file: 1 error.\n")
    properties = "title=pirls (undefined-value),file=undefined.pir,line=2,endLine=2,col=26,endColumn=28"
    assert out.startswith(f"::error {properties}::")
    assert out.endswith("undefined.pir:2:26: error[undefined-value]: %259 is not defined\n")


def test_github_keeps_text_from_becoming_a_command():
    error, hint = awkward("github").splitlines()
    assert hint.startswith("::notice ")
    assert error.split("::")[1].endswith(r",file=模型 a%2Cb%3A100%25\n.pir,line=2,endLine=4")
    assert "100%250A" in error


def test_gitlab_fingerprints_are_unique_and_survive_a_move(pirls, tmp_path):
    def issues():
        return json.loads(pirls("check", "./undefined.pir", "--output-format", "gitlab")[1])

    [before] = issues()
    path = tmp_path / "undefined.pir"
    path.write_bytes(b"\n" + path.read_bytes())
    assert issues() == [before | {"location": {"path": "undefined.pir", "lines": {"begin": 3, "end": 3}}}]
    assert (before["check_name"], before["severity"]) == ("undefined-value", "major")
    first, second = json.loads(awkward("gitlab"))
    assert first["fingerprint"] != second["fingerprint"]
    assert first["description"] == MESSAGE


def test_junit(pirls):
    status, out, _ = pirls("check", "model.pir", "undefined.pir", "--output-format", "junit")
    root = valid_junit(out)
    assert (status, root.get("tests"), root.get("failures")) == (1, "2", "1")
    assert root.find(".//failure").attrib == {"type": "undefined-value", "message": "%9 is not defined"}


def test_junit_fails_only_errors_and_holds_any_text():
    root = valid_junit(awkward("junit"))
    assert [(suite.get("tests"), suite.get("failures")) for suite in root] == [("2", "1"), ("1", "0")]
    assert root.find(".//failure").get("message").startswith('<b>&"{0}"')


def test_sarif(pirls):
    status, out, _ = pirls("check", "undefined.pir", "broken.pir", "--output-format", "sarif")
    run = valid_sarif(out)
    assert status == 1
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["syntax-error", "undefined-value"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "undefined.pir"},
        "region": {"startLine": 2, "startColumn": 26, "endLine": 2, "endColumn": 28},
    }


def test_sarif_makes_no_link_or_placeholder_of_text():
    error, hint = valid_sarif(awkward("sarif"))["results"]
    uri = error["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert (unquote(uri), uri.isascii(), ":" in uri, hint["level"]) == (PATH, True, False, "note")
    assert r'"{{0}}" \[x\](1)' in error["message"]["text"]


@pytest.mark.parametrize(("format", "validated"), [("sarif", valid_sarif), ("junit", valid_junit)])
def test_a_report_is_valid_when_no_file_can_be_read(pirls, format, validated):
    status, out, _ = pirls("check", "missing.pir", "--output-format", format)
    assert status == 2
    validated(out)
