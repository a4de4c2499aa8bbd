"""Paddle's predictor merges equal ops. `check` foresees that, and `edit` keeps outputs apart."""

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


def test_many_outputs_that_look_alike_keep_their_own_numbers(release, tmp_path):
    program = pirls.loads("// pir version=1 trainable=true\n{\n}")
    expected = {}

    def insert(name, /, *operands, **attributes):
        return program.insert(name, operands, attributes).results[0]

    def fetch(value, numbers):
        expected[name := f"out{len(expected)}"] = numbers
        insert("fetch", value, name=name)

    x = insert("data", name="x", shape=[4], dtype="float32")
    one = program.add_parameter("one", np.ones(4, "float32"))
    changing = insert("add", x, one)
    for _ in range(30):
        fetch(insert("subtract", x, one), X - 1)
        fetch(insert("subtract", one, x), 1 - X)
        fetch(insert("assign", insert("subtract", x, one)), X - 1)
        fetch(insert("abs", changing), abs(X + 1))
    doubled = insert("scale_", changing, 2.0)
    fetch(insert("abs", doubled), abs(2 * X + 2))
    pirls.save(program, tmp_path / "model.json")
    path = pirls.edit(tmp_path / "model.json", tmp_path / "out", simplify=True).path
    [found] = run_models(release, [(path, {"x": X})])
    assert disagreement(expected, found, release) is None


def twins(between, last):
    """Two outputs, of which the second ends in `last`."""
    program = pirls.loads("// pir version=1 trainable=true\n{\n}")
    x = program.insert("data", [], {"name": "x", "shape": [4], "dtype": "float32"}).results[0]
    y = program.insert("add", [x, program.add_parameter("one", np.ones(4, "float32"))]).results[0]
    y = program.insert(between, [y]).results[0]
    for name, end in (("a", "sin"), ("b", last)):
        scaled = program.insert("scale", [y, 2.0]).results[0]
        program.insert("fetch", program.insert(end, [scaled]).results, {"name": name})
    return program


def test_check_warns_of_just_the_outputs_that_are_merged(release, tmp_path):
    programs = [twins("tanh", "sin"), twins("tanh", "cos"), twins("tanh_", "sin")]
    paths = [tmp_path / f"{index}.json" for index in range(len(programs))]
    for program, path in zip(programs, paths, strict=True):
        pirls.save(program, path)
    fails = [isinstance(each, str) for each in run_models(release, [(path, {"x": X}) for path in paths])]
    warned = [any("computed just as" in each.message for each in pirls.check(path)) for path in paths]
    assert warned == fails == [True, False, False]
