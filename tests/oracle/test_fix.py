"""After an edit, `--fix` gives what Paddle prints for the model that is built that way."""

import pytest

from pirls.cli.main import main


@pytest.fixture(scope="session")
def build(paddle, release, tmp_path_factory):
    def build(*arguments):
        prefix = tmp_path_factory.mktemp("convolutions") / "model"
        paddle(release).run("print_convolutions.py", prefix, *arguments)
        return prefix.with_suffix(".pir").read_text("utf-8")

    return build


@pytest.fixture(scope="session")
def original(build):
    return build(1, 1, 3, 32, 32)


@pytest.mark.parametrize(
    ("old", "new", "arguments"),
    [
        ("strides:[1,1]", "strides:[2,2]", (2, 1, 3, 32, 32)),
        ("shape:[1,3,32,32]", "shape:[2,3,48,80]", (1, 2, 3, 48, 80)),
    ],
)
def test_fixing_an_edit_gives_paddles_print(build, original, tmp_path, old, new, arguments):
    path = tmp_path / "model.pir"
    path.write_text(original.replace(old, new, 1), "utf-8")
    assert main(["check", str(path)]) == 1
    assert main(["check", "--fix", str(path)]) == 0
    assert main(["check", str(path)]) == 0
    assert path.read_text("utf-8") == build(*arguments)
