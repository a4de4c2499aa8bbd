"""Ops that `insert` builds from Python's numbers compute in Paddle what NumPy does."""

import numpy as np

import pirls
from tests.oracle.runtimes import disagreement, run_models

X = np.random.default_rng(0).normal(size=(3, 4)).astype("float32")
ROW = np.arange(4, dtype="float32")


def test_constants_among_the_operands(release, tmp_path):
    program = pirls.loads("// pir version=1 trainable=true\n{\n}")

    def insert(name, /, *operands, **attributes):
        return program.insert(name, operands, attributes).results[0]

    x = insert("data", name="x", shape=[-1, 4], dtype="float32")
    x = insert("add", x, program.add_parameter("zero", np.zeros(1, "float32")))  # 3.0 needs a parameter
    positive = insert("greater_than", x, 0)
    cases = {
        "where": (insert("where", positive, x, 7), np.where(X > 0, X, 7)),
        "where_row": (insert("where", positive, 1.0, ROW), np.where(X > 0, 1, ROW)),
        "isclose": (insert("isclose", x, 0, 0.0, 1.0, equal_nan=False), abs(X) <= 1),
        "maximum": (insert("maximum", x, 0), np.maximum(X, 0)),
        "divide": (insert("divide", 1, x), 1 / X),
        "clip": (insert("clip", x, 0, 1), X.clip(0, 1)),
        "argmax": (insert("argmax", x, -1), X.argmax(-1)),
        "gather": (insert("gather", x, [2, 0], 1), X[:, [2, 0]]),
        "concat": (insert("concat", [x, ROW[None]]), np.vstack([X, ROW])),
        "slice": (insert("slice", x, [1], [3], axes=[1]), X[:, 1:3]),
    }
    for name, (value, _) in cases.items():
        insert("fetch", value, name=name)
    assert not [finding for finding in pirls.check(program) if finding.severity == "error"]
    pirls.save(program, tmp_path / "model.json")
    (found,) = run_models(release, [(tmp_path / "model.json", {"x": X})])
    assert disagreement({name: array for name, (_, array) in cases.items()}, found, release) is None
