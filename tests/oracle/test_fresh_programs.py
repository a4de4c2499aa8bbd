"""Programs that Paddle writes during the test, unlike those stored in tests/data."""

import json

import pytest

import pirls


@pytest.fixture(scope="session")
def folder(paddle, release, tmp_path_factory):
    path = tmp_path_factory.mktemp("programs")
    paddle(release).run("write_programs.py", path)
    return path


def files(folder, pattern):
    paths = sorted(folder.glob(pattern))
    assert paths
    return paths


def assert_same(actual, expected):
    """Show the first difference only: pytest's own diff of a megabyte takes minutes."""
    if actual != expected:
        pairs = enumerate(zip(actual, expected, strict=False))
        at = next((index for index, (a, b) in pairs if a != b), min(len(actual), len(expected)))
        window = slice(max(at - 300, 0), at + 200)
        pytest.fail(f"differs at {at}\n pirls: {actual[window]}\nPaddle: {expected[window]}", pytrace=False)


def forget_what_the_print_loses(node):
    """A `json.loads` hook that reduces an object to what Paddle's print says about it."""
    kind = node.get("#")
    if kind in ("0.a_f32", "0.a_f64") and "D" in node:
        node["D"] = f"{node['D']:.6g}"
    if kind == "1.t_dense_tensor_array":
        del node["D"][1]  # its dims
    if kind == "1.while":
        del node["A"], node["OA"]
    elif isinstance(kind, str) and kind != "p" and "A" in node:
        node["OA"].sort(key=lambda attribute: attribute["N"])
        if not kind.startswith("1."):
            node["A"].sort(key=lambda attribute: attribute["N"])
    return node


def printable_part(text):
    return json.dumps(json.loads(text, object_hook=forget_what_the_print_loses))


def test_json_survives_a_trip_through_text(folder, subtests):
    for path in files(folder, "*.json"):
        with subtests.test(path.name):
            text = pirls.dumps(pirls.load(path), to="text")
            assert_same(pirls.dumps(pirls.loads(text)), path.read_bytes().decode())


def test_paddle_style_is_paddles_print(folder, subtests):
    for path in files(folder, "*.json"):
        with subtests.test(path.name):
            text = pirls.dumps(pirls.load(path), to="text", style="paddle")
            assert_same(text, path.with_suffix(".pir").read_bytes().decode())


@pytest.mark.filterwarnings(r"ignore:.*warning\[(rounded-float|assumed-default)\]")
def test_paddles_print_converts_to_paddles_json(folder, release, subtests):
    for path in files(folder, "*.json"):
        with subtests.test(path.name):
            converted = pirls.dumps(pirls.load(path.with_suffix(".pir"), from_paddle=release[:3]))
            assert_same(printable_part(converted), printable_part(path.read_bytes()))


def test_what_paddle_writes_has_no_errors(folder, subtests):
    for path in files(folder, "*"):
        with subtests.test(path.name):
            errors = {finding.rule for finding in pirls.check(path) if finding.severity == "error"}
            # That one fetches its input under the input's name, on which the predictor does fail.
            assert errors <= ({"output-named-as-input"} if path.stem == "if_without_results" else set())
