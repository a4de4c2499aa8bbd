"""paddle_networks.py FOLDER NAME...: export models of `paddle.vision`, weighted alike in any release."""

import sys

import numpy as np
import paddle

folder, *names = sys.argv[1:]
for name in names:
    network, numbers = getattr(paddle.vision.models, name)(), np.random.default_rng(0)
    for weight in network.parameters():
        bound = (3 * weight.shape[0] / np.prod(weight.shape)) ** 0.5
        low, high = (0.5, 1) if weight.ndim == 1 else (-bound, bound)
        weight.set_value(numbers.uniform(low, high, weight.shape).astype("float32"))
    network.eval()
    spec = [paddle.static.InputSpec([None, 3, 224, 224], "float32", "image")]
    static = paddle.jit.to_static(network, input_spec=spec, full_graph=True)
    # By default 2.6.2 clips `flatten`'s `XShape`, without which Paddle Lite crashes.
    paddle.jit.save(static, f"{folder}/{name}", clip_extra=False)
