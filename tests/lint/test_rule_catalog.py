"""Every rule is listed and documented, and its examples do what they say."""

import ast
import re

import pytest

import pirls
from dev import ROOT
from pirls.dialects.releases import release_named
from pirls.documents.conversion import convert
from pirls.documents.document import Document
from pirls.lint.rule import all_rules
from pirls.lint.rules.reading import CONVERSION_RULES
from tools.generate_docs import DOCS, PAGES


def rules_broken(rule, example, tmp_path):
    text = f"{{\n{example}\n}}\n" if example.startswith("(") else example
    flag = re.search(r"--paddle (\S+)", example)
    if rule not in CONVERSION_RULES:
        path = tmp_path / "example.pir"
        path.write_bytes(text.encode(errors="surrogateescape"))
        runtime = re.search(r"--target (\S+)", example)
        findings = pirls.check(path, paddle=flag and flag[1], target=runtime and runtime[1])
    else:
        target = release_named(flag[1]) if flag else None
        try:
            findings = convert(Document(text), "example.pir", to="json", paddle=target).warnings
        except pirls.Error as error:
            findings = error.findings
    return {(finding.rule, finding.severity) for finding in findings}


# A rule about weights needs more than one file to show it.
@pytest.mark.parametrize("rule", [r for r in all_rules().values() if r.failing], ids=lambda rule: rule.name)
def test_examples(rule, tmp_path):
    failing, passing = (rules_broken(rule, example, tmp_path) for example in (rule.failing, rule.passing))
    # Any print without a header leaves its release to be assumed.
    tolerated = {("assumed-release", "warning")} if rule.name != "assumed-release" else set()
    tolerated.add(("needs-conversion", "hint"))  # which a target that reads no JSON always gives
    assert failing - tolerated == {(rule.name, rule.severity)}
    assert passing - tolerated == set()


def literal_rule_names(tree):
    position = {"Diagnostic": 2, "Problem": 0, "FactProblem": 0, "Rule": 0}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in position:
            yield from node.args[position[node.func.id] :][:1]
        elif isinstance(node, ast.Constant) and str(node.value).startswith(("assumed-", "rounded-")):
            yield node


def test_no_rule_in_the_source_is_missing_from_the_catalog():
    trees = (ast.parse(path.read_bytes()) for path in (ROOT / "pirls").rglob("*.py"))
    names = {n.value for tree in trees for n in literal_rule_names(tree) if isinstance(n, ast.Constant)}
    assert names == set(all_rules())


@pytest.mark.parametrize("name", PAGES)
def test_generated_page_is_current(name):
    is_current = (DOCS / name).read_text(encoding="utf-8") == PAGES[name]()
    assert is_current, "run `python tools/generate_docs.py`"
