"""export_seeds.py FOLDER SEED...: write FOLDER/SEED for each seed that has none. Several may run at once.

It holds model.json with its weights, layers.txt, and feedN.npz and expectedN.npz for two feeds.
"""

import fcntl
import os
import shutil
import sys
import traceback
import warnings
from pathlib import Path

import numpy as np
import paddle
from networks.drawing import network
from networks.network import Unfit, need
from networks.tolerance import excess
from paddle import inference

ATTEMPTS = 30
UNFIT = 3
# Noise of several roundings after every step may use only this share of the tolerance.
NOISE, SHARE = 1e-6, 0.2


def require_stable(net):
    def disturbed(tensor):
        if isinstance(tensor, list) or not tensor.is_floating_point():
            return tensor
        return tensor * paddle.to_tensor(1 + net.numbers.uniform(-NOISE, NOISE, tensor.shape), "float32")

    for number, feed in enumerate(net.feeds):
        noisy = net.evaluate(map(paddle.to_tensor, feed.values()), disturbed)
        for index, found in zip(net.outputs, noisy, strict=True):
            need(excess(net.values[index].samples[number].numpy(), found.numpy()) < SHARE)
    for index in net.outputs:  # an output that ignores the input would show little
        first, second = (sample.numpy() for sample in net.values[index].samples)
        need(first.shape != second.shape or excess(first, second) > 100)


def predictions(folder, feeds):
    config = inference.Config(str(folder / "model.json"), str(folder / "model.pdiparams"))
    config.disable_glog_info()
    config.disable_mkldnn()
    predictor = inference.create_predictor(config)
    for feed in feeds:
        for name, array in feed.items():
            predictor.get_input_handle(name).copy_from_cpu(array)
        predictor.run()
        yield {name: predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()}


def write(seed, folder):
    with paddle.no_grad(), paddle.utils.unique_name.guard():
        net = network(seed)
        require_stable(net)
    try:
        paddle.jit.save(paddle.jit.to_static(net, net.specs, full_graph=True), str(folder / "model"))
        expected = [*predictions(folder, net.feeds)]
    except (ValueError, RuntimeError, AssertionError) as failure:
        print(f"Paddle fails on {seed}: {net.description()}: {str(failure)[-400:]}", file=sys.stderr)
        raise Unfit from failure
    for number, outputs in enumerate(expected):
        need(len(outputs) == len(net.outputs))  # Paddle's export can lose one
        for index, found in zip(net.outputs, outputs.values(), strict=True):
            eager = net.values[index].samples[number].numpy()
            need(eager.shape == found.shape and excess(eager, found) < SHARE)
        np.savez(folder / f"feed{number}.npz", **net.feeds[number])
        np.savez(folder / f"expected{number}.npz", **outputs)
    (folder / "layers.txt").write_text(net.description())


def written_in_a_child(seed, folder):
    """No network then depends on those before it, and Paddle's crashes only discard one."""
    if not (child := os.fork()):
        try:
            write(seed, folder)
            os._exit(0)
        except Unfit:
            os._exit(UNFIT)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == 1:
        sys.exit(f"drawing {seed} failed")
    return status == 0


def export(seed, cache):
    draft = cache / f"{seed}.draft"
    for attempt in range(ATTEMPTS):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        if written_in_a_child(f"{seed}/{attempt}", draft):
            return draft.rename(cache / seed)
    sys.exit(f"seed {seed} gave no network in {ATTEMPTS} attempts")


def main(folder, *seeds):
    warnings.simplefilter("ignore")
    cache = Path(folder)
    with (cache / "locks").open("w") as locks:
        # The first round leaves out the seeds that another process is writing, and the second waits for them.
        for flags in (fcntl.LOCK_NB, 0):
            for seed in seeds:
                try:
                    fcntl.lockf(locks, fcntl.LOCK_EX | flags, 1, int(seed))
                except BlockingIOError:
                    continue
                if not (cache / seed).exists():
                    export(seed, cache)
                fcntl.lockf(locks, fcntl.LOCK_UN, 1, int(seed))


if __name__ == "__main__":
    main(*sys.argv[1:])
