"""run_at_sizes.py JOBS RESULTS: run models on inputs of many shapes, and note their output `dims`.

A job has a model, its inputs' samples, and their shapes for each run. Each run adds a line to RESULTS.
"""

import json
import os
import resource
import signal
import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import inference


def work(runs, results):
    predictor = last = None
    for job, shapes in runs:
        if job is not last:
            weights = Path(job["model"]).with_suffix(".pdiparams")
            config = inference.Config(job["model"], str(weights) if weights.exists() else "")
            config.disable_glog_info()
            config.disable_mkldnn()
            predictor, samples, last = inference.create_predictor(config), dict(np.load(job["samples"])), job
        for name in predictor.get_input_names():
            predictor.get_input_handle(name).copy_from_cpu(np.resize(samples[name], shapes[name]))
        # Paddle can spin for ever on a window that is larger than its image.
        signal.setitimer(signal.ITIMER_PROF, 1 + os.path.getsize(job["model"]) / 100_000)
        try:
            predictor.run()
            found = predictor.get_output_handle("dims").copy_to_cpu().tolist()
        except Exception as failure:
            found, last = str(failure)[-400:], None
        signal.setitimer(signal.ITIMER_PROF, 0)
        with results.open("a") as file:
            print(json.dumps(found), file=file)


def main(jobs, results):
    paddle.disable_signal_handler()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    runs = [(job, shapes) for job in json.loads(jobs.read_bytes()) for shapes in job["shapes"]]
    results.write_text("")
    # Paddle refuses some sizes by crashing, so a new process carries on after the run that did it.
    while (done := len(results.read_bytes().splitlines())) < len(runs):
        if not (child := os.fork()):
            work(runs[done:], results)
            os._exit(0)
        if os.waitpid(child, 0)[1]:
            with results.open("a") as file:
                print('"crashed"', file=file)


main(*map(Path, sys.argv[1:]))
