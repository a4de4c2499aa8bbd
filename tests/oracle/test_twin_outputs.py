"""Paddle's predictor merges equal ops, and yet gives every output that `edit` writes."""

import numpy as np

import pirls
from tests.oracle.runtimes import disagreement, run_models

X = np.arange(-2, 2, dtype="float32")


def test_outputs_that_are_computed_alike(release, tmp_path):
    program = pirls.loads("// pir version=1 trainable=true\n{\n}")

    def insert(name, /, *operands, **attributes):
        return program.insert(name, operands, attributes).results[0]

    x = insert("data", name="x", shape=[4], dtype="float32")
    one = program.add_parameter("one", np.ones(4, "float32"))
    insert("fetch", insert("add", x, one), name="y")
    insert("fetch", insert("assign", insert("add", one, x)), name="z")
    pirls.save(program, tmp_path / "model.json")
    cases = {
        "yz": {"simplify": True},
        "yzabc": {"add_outputs": {"a": "y", "b": "y", "c": "z"}},
        "ab": {"outputs": {"a": "%2", "b": "%4"}},
    }
    edited = (pirls.edit(tmp_path / "model.json", tmp_path / name, **edits) for name, edits in cases.items())
    results = run_models(release, [(report.path, {"x": X}) for report in edited])
    for names, found in zip(cases, results, strict=True):
        assert disagreement(dict.fromkeys(names, X + 1), found, release) is None
