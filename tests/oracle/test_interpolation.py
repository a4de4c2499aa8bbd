"""Real Paddles resize alike with a converted scale, and differ exactly where `check` says so."""

import json

import pirls
from dev import ROOT
from pirls.ir.attributes import to_f32

MODEL = ROOT / "tests/data/cases/interp_scale.json"


def test_sizes_and_samples_survive_both_ways(paddle, tmp_path):
    template = MODEL.read_text().replace("[1,1,10,10]", "[1,1,-1,-1]").replace("[1,1,7,7]", "[1,1,-1,-1]")
    old = [
        template.replace("0.699999988079071", repr(to_f32(scale))).replace("nearest", method)
        for method in ("nearest", "bilinear", "bicubic")
        for scale in (0.7, 0.9, 1.1, 1.5)
    ]
    up = [pirls.dumps(pirls.loads(text), paddle="3.3") for text in old]
    down = [pirls.dumps(pirls.loads(text), paddle="3.0") for text in up]

    def outputs(release, texts):
        paths = [tmp_path / f"{number}.json" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        results = json.loads(paddle(release).run("resize.py", *paths).splitlines()[-1])
        return results[: len(old)], results[len(old) :]

    expected, returned = outputs("3.0.0", old + down)
    converted, unconverted = outputs("3.3.1", up + old)
    for text, wanted, *given, as_loaded in zip(old, expected, converted, returned, unconverted, strict=True):
        assert [agrees(each, wanted) for each in given] == [True, True]
        rules = {found.rule for found in pirls.check(pirls.loads(text), paddle="3.3")}
        assert agrees(as_loaded, wanted) == ("misread-op" not in rules)


def agrees(given, wanted):
    """Kernels may add in another order."""
    return all(
        shape == its_shape
        and all(abs(a - b) <= 1e-6 * max(1, abs(b)) for a, b in zip(row, its_row, strict=True))
        for (shape, row), (its_shape, its_row) in zip(given, wanted, strict=True)
    )
