import json

import pytest

from pirls.documents.document import Document
from pirls.ide.description import as_markdown, as_plain_text, without_markup
from pirls.ide.origins import describe_origins


def described(*paths, at="pd_op.relu"):
    frames = [line for path in paths for line in (f'  File "{path}", line 8, in forward', "    relu(x)")]
    stack = json.dumps(frames).replace("\\\\", "\\")  # Paddle escapes no backslash
    text = f'(%1) = "pd_op.relu" (%0) {{op_callstack:{stack}}} : (tensor<2xf32>) -> tensor<2xf32>'
    return describe_origins(Document(text), 0, text.index(at), "file:///logs/run.log")


@pytest.mark.parametrize("at", ["pd_op.relu", "op_callstack", "File"])
def test_a_frame_links_to_its_line(at):
    description = described("model.py", at=at)
    assert description[-1] == "- `model.py`, [line 8](file:///logs/model.py#L8), in `forward`: `relu(x)`"
    assert as_plain_text(without_markup(description)).endswith("- model.py, line 8, in forward: relu(x)")


@pytest.mark.parametrize(
    ("path", "link"),
    [
        ("/src/my (net).py", "(file:///src/my%20%28net%29.py#L8)"),
        ("C:\\src\\net.py", "(file:///C%3A/src/net.py#L8)"),
        ("<string>", ", line 8,"),
        ("\\\\host\\net.py", ", line 8,"),
    ],
)
def test_only_a_local_file_has_a_link(path, link):
    assert link in as_markdown(described(path))


def test_the_users_innermost_frame_comes_first():
    rows = described("/train.py", "/net.py", "/lib/site-packages/paddle/nn.py")[-1].splitlines()
    assert [row.split(",")[0] for row in rows] == ["- `/net.py`", "- `/train.py`", "- and 1 other frame"]
