"""Runs many small models as one, since a predictor's start costs far more than their ops."""

import os
from contextlib import ExitStack
from itertools import count, groupby

import numpy as np

from pirls.dialects.releases import NEWEST
from pirls.dialects.roles import FETCH, NAMED_OPS, given_name
from pirls.formats.written import as_json
from pirls.ir.cloning import Clone
from pirls.ir.program import Program
from pirls.runner.in_runtime.arrays import member_names
from pirls.targets.legalize import port
from pirls.weights.parameters import saved_parameters
from pirls.weights.stored import file_chunks
from tests.oracle.runtimes import disagreement, run_feeds, started
from tests.targets.claims import TARGETS

PACK = int(os.environ.get("PIRLS_PACK", 32))
REFERENCE = "paddle"
_SECONDS = 30  # after which a runtime is taken to hang


def _prefix(index, models):
    return f"m{index}_" if len(models) > 1 else ""


def _halves(pack):
    return pack[: len(pack) // 2], pack[len(pack) // 2 :]


def packed(models):
    """One program with all of theirs side by side, and its feeds."""
    whole, labels, columns = Program(models[0].ir.version), count(), count()
    feeds = [{}, {}]
    for index, model in enumerate(models):
        part, prefix = Clone(model.ir), _prefix(index, models)
        for value in part.values.values():
            value.name = f"%{next(labels)}"
        for op in part.program.walk():
            changed = {NAMED_OPS[op.name][1]: prefix + given_name(op)} if op.name in NAMED_OPS else {}
            changed |= {"col": next(columns)} if op.name == FETCH else {}
            op.attributes = {
                **op.attributes,
                **{k: op.attributes[k]._replace(value=v) for k, v in changed.items()},
            }
        for op in part.program.block.ops:
            whole.block.append(op)
        whole.weights |= part.program.weights
        for feed, arrays in zip(feeds, (model.feed, model.feed | model.later), strict=True):
            feed |= {prefix + name: array for name, array in arrays.items()}
    ops = whole.block.ops
    ops.sort(key=lambda op: op.name == FETCH)  # as in an export
    return whole, feeds


def packs(models):
    """Runtimes treat a whole model otherwise once it has a region or a dynamic dim, so kinds do not mix."""

    def kind(model):
        is_alone = any(
            op.regions or op.name in ("pd_op.feed", "pd_op.create_array") for op in model.ir.block.ops
        )
        is_dynamic = any(-1 in value.shape for value in model.program.inputs.values())
        is_alone |= model.name in ("data", "fetch", "builtin.parameter")
        # A resize may become a hundred ops, and Paddle Lite's optimiser is slow on thousands.
        return 1 if is_alone else min(PACK, 8) if model.name.endswith("_interp") else PACK, is_dynamic

    kinds = {model: kind(model) for model in models}
    for (size, _), group in groupby(sorted(models, key=kinds.get), kinds.get):
        alike = [*group]
        yield from (alike[start : start + size] for start in range(0, len(alike), size))


def save(written, path):
    path.write_bytes(written.content())
    weights = [written.program.weights[op] for op in saved_parameters(written.program)]
    path.with_suffix(".pdiparams").write_bytes(b"".join(file_chunks(weights)))


def difference(expected, found, runtime):
    """Over all feeds. `found` may lack the outputs that a target refuses."""
    if isinstance(found, str):
        return found
    for feed, (wanted, given) in enumerate(zip(expected, found, strict=False)):
        for name in given:
            if why := _difference(name, wanted[name], given[name], runtime):
                return f"feed {feed}: {' '.join(why.split())}"
    return None


def _difference(name, wanted, given, runtime):
    """Integers must be equal. Where Paddle 3 gives no number, a runtime may give any."""
    if why := disagreement({name: np.zeros_like(wanted)}, {name: np.zeros_like(given)}, runtime):
        return why  # of the shape or the dtype
    wanted, given = wanted.ravel(), given.ravel()
    is_float = wanted.dtype.kind == "f"
    is_right = np.isclose(given, wanted, 1e-4, 1e-5) | np.isnan(wanted) if is_float else given == wanted
    at = np.flatnonzero(~is_right)[:4]
    return f"{name} has {given[at]} for {wanted[at]}, at {at}" if at.size else None


class Trials:
    """Keeps a worker for each runtime, and what Paddle 3 gives for each model."""

    def __init__(self, folder):
        self._folder, self._numbers, self._workers, self._expected = folder, count(), {}, {}
        self._stack = ExitStack()

    def close(self):
        self._stack.close()

    def expected(self, models):
        """For each, the outputs of each feed, or why Paddle 3 rejects it."""
        for pack in packs([model for model in models if model.key not in self._expected]):
            self._refer(pack)
        return [self._expected[model.key] for model in models]

    def _refer(self, pack):
        found, _ = self._run(pack, REFERENCE)
        if not isinstance(found, str):
            for model, (first, second) in zip(pack, found, strict=True):
                # Paddle's own `index_put` adds to its last result.
                is_unsteady = not model.later and difference([first], [second], REFERENCE)
                self._expected[model.key] = [first] if is_unsteady else [first, second]
        elif len(pack) == 1:
            self._expected[pack[0].key] = found
        else:
            for half in _halves(pack):
                self._refer(half)

    def accepted(self, models):
        return [
            m
            for m, outputs in zip(models, self.expected(models), strict=True)
            if not isinstance(outputs, str)
        ]

    def faults(self, models, target):
        """Yields a line for each model that goes wrong there. Paddle 3 must have accepted them."""
        for pack in packs(models):
            yield from self._faults(pack, target)

    def first_fault(self, models, target, support):
        """Cheaper, since it names no culprit."""
        for pack in packs(models):
            if wrong := self._wrong(pack, self._run(pack, target, support)[0], target):
                return next(iter(wrong.values()))
        return None

    def _wrong(self, pack, found, target):
        each_found = [found] * len(pack) if isinstance(found, str) else found
        whys = [difference(self._expected[m.key], f, target) for m, f in zip(pack, each_found, strict=True)]
        return {model: why for model, why in zip(pack, whys, strict=True) if why}

    def _faults(self, pack, target):
        found, path = self._run(pack, target)
        wrong = self._wrong(pack, found, target)
        parts = _halves(pack) if isinstance(found, str) else [[model] for model in wrong]
        is_named = False
        for part in parts if len(pack) > 1 else ():
            for line in self._faults(part, target):
                is_named = True
                yield line
        if wrong and not is_named:
            model, why = next(iter(wrong.items()))
            self._keep(pack, path.parent, why)
            company = f" only in a pack of {len(pack)}" * (len(pack) > 1)
            yield f"{model.key}{company} | {why.splitlines()[0][:300]} | {path.parent}"

    def _keep(self, pack, folder, log):
        program, feeds = packed(pack)
        save(as_json(NEWEST, program), folder / "original.json")
        (folder / "log").write_text(log, encoding="utf-8")
        for number, feed in enumerate(feeds):
            np.savez(folder / f"feed{number}.npz", **feed)

    def _run(self, pack, runtime, support=None):
        """For each model the outputs of each feed, or else one cause of failure. Also the file that ran."""
        program, feeds = packed(pack)
        folder = self._folder / str(next(self._numbers))
        folder.mkdir()
        target = TARGETS.get(runtime)
        path = folder / (runtime + (target.suffix if target else ".json"))
        try:
            save(port(program, target, support) if target else as_json(NEWEST, program), path)
        except Exception as error:  # one model's fault must not hide the others'
            return f"pirls raises {error!r}", path
        if runtime not in self._workers:
            self._workers[runtime] = self._stack.enter_context(started(runtime.partition("-")[0]))
        found = run_feeds(self._workers[runtime], path, feeds, _SECONDS)
        if isinstance(found, str):
            return found, path
        members = member_names([given_name(op) for op in program.block.ops if op.name == FETCH])
        if any([*outputs] != [*members.values()] for outputs in found):
            return f"the outputs are {[*found[0]]}, not {[*members]}", path
        parts = []
        for index, model in enumerate(pack):
            names = [given_name(op) for op in model.ir.block.ops if op.name == FETCH]
            parts.append(
                [{n: outputs[members[_prefix(index, pack) + n]] for n in names} for outputs in found]
            )
        return parts, path
