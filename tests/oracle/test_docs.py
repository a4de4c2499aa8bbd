"""The Python snippets of docs/reference/from-paddle.md run, and pirls reads the programs that they write."""

import re

import pirls
from dev import ROOT


def test_snippets_run(paddle, release, tmp_path):
    page = (ROOT / "docs/reference/from-paddle.md").read_text(encoding="utf-8")
    script = tmp_path / "snippets.py"
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), encoding="utf-8")

    paddle(release).run(script, cwd=tmp_path)

    for name in ("net.json", "net.pir", "live.pir", "train.json", "train.pir"):
        assert "pd_op.matmul" in [op.name for op in pirls.load(tmp_path / name).walk()], name
