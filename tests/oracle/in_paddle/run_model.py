"""run_model.py PROGRAM WEIGHTS INPUT...: run a one-input model in Paddle's predictor.

Each INPUT is a JSON array of float32. The last line printed is a JSON list of the first output for each.
"""

import json
import sys

import numpy as np
import paddle
from paddle import inference

if __name__ == "__main__":
    program, weights, *inputs = sys.argv[1:]
    predictor = inference.create_predictor(inference.Config(program, weights))
    tensors = [paddle.to_tensor(np.array(json.loads(text), "float32")) for text in inputs]
    print(json.dumps([predictor.run([tensor])[0].tolist() for tensor in tensors]))
