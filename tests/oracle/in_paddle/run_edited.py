"""run_edited.py FOLDER NAME...: run each model on the `x` of `expected.npz`, and write `NAME.npz`."""

import sys

import numpy as np
from paddle import inference

if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    for name in names:
        config = inference.Config(f"{folder}/{name}.json", f"{folder}/{name}.pdiparams")
        config.disable_mkldnn()
        predictor = inference.create_predictor(config)
        predictor.get_input_handle("x").copy_from_cpu(np.load(f"{folder}/expected.npz")["x"])
        predictor.run()
        outputs = {
            key: predictor.get_output_handle(key).copy_to_cpu() for key in predictor.get_output_names()
        }
        np.savez(f"{folder}/{name}.npz", **outputs)
