"""The manual's commands and snippets that need a real runtime work."""

import re
import shlex
from pathlib import Path

import pytest

import pirls
from dev import ROOT
from tests.manual import WALKS, follow
from tests.oracle.runtimes import python_of


def test_snippets_run(paddle, release, tmp_path):
    page = (ROOT / "docs/reference/from-paddle.md").read_text(encoding="utf-8")
    script = tmp_path / "snippets.py"
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), encoding="utf-8")

    paddle(release).run(script, cwd=tmp_path)

    for name in ("net.json", "net.pir", "live.pir", "train.json", "train.pir"):
        assert "pd_op.matmul" in [op.name for op in pirls.load(tmp_path / name).walk()], name


@pytest.mark.parametrize(
    "steps",
    [pytest.param(steps, id=page) for steps, page in WALKS.items() if any(s.needs_paddle for s in steps)],
)
def test_commands_work(steps, tmp_path):
    while not steps[-1].needs_paddle:  # the quick suite runs these
        steps = steps[:-1]
    (tmp_path / "paddle30").symlink_to(Path(python_of("3.0.0")).parents[1])
    # The guide installs OpenVINO beside Paddle, but here each has an environment of its own.
    apart = f"--runtime openvino --python python --python {shlex.quote(python_of('openvino'))}"
    steps = [step._replace(text=step.text.replace("--runtime openvino", apart)) for step in steps]
    follow(steps, tmp_path, [python_of("paddle")])
