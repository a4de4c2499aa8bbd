"""Quantizes the array in a folder with Paddle 2's ops, and restores it."""

import sys

import numpy as np
import paddle
from paddle.nn.quant.format import LinearDequanter, LinearQuanter

given = np.load(f"{sys.argv[1]}/given.npz")
options = {"scales": given["scale"], "quant_axis": int(given["axis"])}
integers = LinearQuanter(**options)(paddle.to_tensor(given["x"]))
np.save(f"{sys.argv[1]}/found.npy", [integers.numpy(), LinearDequanter(**options)(integers).numpy()])
