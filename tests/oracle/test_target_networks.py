"""Seeded networks give Paddle 3's outputs on every target, with its defaults, at each size on one predictor.

As a command, this tries any seeds: python -m tests.oracle.test_target_networks --seeds 0:200
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import pirls
from pirls.targets import known
from tests.oracle.in_paddle.networks.tolerance import excess
from tests.oracle.runtimes import python_of, run_feeds, started

pytestmark = pytest.mark.xdist_group("target-networks")
TARGETS = ["paddle2", "lite", "openvino", "onednn", "onnx", "onnx-11", "onnx-13", "onnx-19"]  # with an opset
VERDICTS = RIGHT, LATER, REFUSED, FAILING, WRONG = (
    "right",
    "for a later opset",
    "refused",
    "failing",
    "silently wrong",
)
MOST_SHARES = {REFUSED: 0.04, FAILING: 0.01, WRONG: 0}
EXPORTER = Path(__file__).with_name("in_paddle") / "export_seeds.py"
FEEDS = (0, 1, 0)
SEEDS = range(20)


def exported(seeds, cache):
    """A folder for each seed. Each version of the generator has its own part of the cache."""
    sources = [EXPORTER, *sorted(EXPORTER.with_name("networks").glob("*.py"))]
    cache = cache / hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:8]
    cache.mkdir(parents=True, exist_ok=True)
    if missing := [str(seed) for seed in seeds if not (cache / str(seed)).exists()]:
        command = [python_of("paddle"), EXPORTER, cache, *missing]
        variables = {**os.environ, "OMP_NUM_THREADS": "1"}
        done = subprocess.run(command, env=variables, capture_output=True, text=True, errors="replace")
        assert not done.returncode, done.stderr[-3000:]
    return [cache / str(seed) for seed in seeds]


def difference(expected, found):
    if list(found) != list(expected):
        return f"the outputs are {list(found)}, not {list(expected)}"
    for name, wanted in expected.items():
        given = found[name]
        if (given.shape, given.dtype) != (wanted.shape, wanted.dtype):
            return f"{name} is {given.dtype}{list(given.shape)}, not {wanted.dtype}{list(wanted.shape)}"
        if (times := excess(wanted, given)) > 1:
            return f"{name} is off by {np.abs(given - wanted).max():.3g}, {times:.3g} times the tolerance"
    return None


def converted_path(folder, target):
    return folder / f"model{known.TARGETS[target.partition('-')[0]].suffix}"


def names_later_opset(refusal, opset):
    """The default opset and those after it have no such excuse."""
    named = [re.search(r"`--opset (\d+)`", finding.message) for finding in refusal.findings]
    return (
        opset < known.TARGETS["onnx"].opset and named and all(each and int(each[1]) > opset for each in named)
    )


def verdict(network, target, worker, converted):
    """One of `VERDICTS`, and its cause."""
    converted.parent.mkdir(parents=True)
    name, _, opset = target.partition("-")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            pirls.save(
                pirls.load(network / "model.json"),
                converted,
                target=name,
                opset=int(opset) if opset else None,
            )
    except pirls.Error as refusal:
        return LATER if opset and names_later_opset(refusal, int(opset)) else REFUSED, str(refusal)
    except Exception:
        return FAILING, f"pirls crashes: {traceback.format_exc(-1)}"
    found = run_feeds(worker, converted, [dict(np.load(network / f"feed{number}.npz")) for number in FEEDS])
    if isinstance(found, str):
        converted.with_name("log").write_text(found, "utf-8")
        return FAILING, found.partition("\n")[0]
    for run, (number, outputs) in enumerate(zip(FEEDS, found, strict=True), 1):
        if cause := difference(np.load(network / f"expected{number}.npz"), outputs):
            return WRONG, f"in run {run}, {cause}"
    return RIGHT, ""


def trials(networks, target, out):
    """Yields each verdict, with a line about it. Only conversions that are not right stay in `out`."""
    with started(target.partition("-")[0]) as worker:
        for network in networks:
            converted = converted_path(out / f"{network.name}-{target}", target)
            shutil.rmtree(converted.parent, ignore_errors=True)
            kind, cause = verdict(network, target, worker, converted)
            paths = f"{network / 'model.json'} {converted if converted.exists() else ''}"
            parts = [
                f"{target} seed {network.name} {kind}",
                cause,
                (network / "layers.txt").read_text(),
                paths,
            ]
            if kind in (RIGHT, LATER, REFUSED):
                shutil.rmtree(converted.parent)
            yield kind, " ".join(" | ".join(parts).split())


@pytest.fixture(scope="module")
def networks(tmp_path_factory):
    return exported(SEEDS, tmp_path_factory.mktemp("networks"))


@pytest.mark.parametrize("target", TARGETS)
def test_networks_are_right(networks, target, tmp_path):
    bad = [(kind, line) for kind, line in trials(networks, target, tmp_path) if kind not in (RIGHT, LATER)]
    assert [kind for kind, _ in bad] in ([], [REFUSED]), "\n".join(line for _, line in bad)


def test_small_faults_exceed_the_tolerance(networks):
    for network in networks:
        expected = dict(np.load(network / "expected0.npz"))
        assert not difference(expected, {name: np.nextafter(a, a + 1) for name, a in expected.items()})
        for fault in (lambda a: a * 1.001, lambda a: np.roll(a, 1), lambda a: a * np.nan, np.ravel):
            assert difference(expected, {name: fault(array) for name, array in expected.items()})


def seeds_in(text):
    bounds = [[*map(int, part.split(":"))] for part in text.split(",")]
    return [seed for each in bounds for seed in (range(*each) if len(each) > 1 else each)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=seeds_in, default=SEEDS, help="such as 0:200 or 3,17")
    parser.add_argument("--targets", type=lambda text: text.split(","), default=TARGETS, help="with commas")
    cache = Path(__file__).parents[2] / "build" / "networks"
    parser.add_argument("--cache", type=Path, default=cache, help="for exported networks; can be shared")
    parser.add_argument("--out", type=Path, help="for bad conversions; by default a new temporary folder")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"{', '.join(sorted(unknown))} is not among {', '.join(TARGETS)}")
    networks = exported(options.seeds, options.cache.resolve())
    out = (options.out or Path(tempfile.mkdtemp(prefix="pirls-networks-"))).resolve()
    counts = {target: Counter() for target in options.targets}
    for target, count in counts.items():
        for kind, line in trials(networks, target, out):
            count[kind] += 1
            if kind != RIGHT:
                print(line, flush=True)
    for target, count in counts.items():
        print(f"{target}: {', '.join(f'{count[kind]} {kind}' for kind in VERDICTS)}")
    limits = MOST_SHARES.items()
    return any(count[kind] > share * len(networks) for count in counts.values() for kind, share in limits)


if __name__ == "__main__":
    sys.exit(main())
