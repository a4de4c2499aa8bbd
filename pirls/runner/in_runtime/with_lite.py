"""Paddle Lite on x86."""

from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
from paddlelite import lite

from .arrays import Arrays, Predictor

VERSION = version("paddlelite")


def load(model: str, weights: str) -> Predictor:
    config = lite.CxxConfig()
    config.set_model_file(model)
    config.set_param_file(weights)
    precisions = (lite.PrecisionType.FP32, lite.PrecisionType.INT64, lite.PrecisionType.INT32)
    kinds = (lite.TargetType.X86, lite.TargetType.Host)
    config.set_valid_places([lite.Place(kind, precision) for precision in precisions for kind in kinds])
    return partial(_run, lite.create_paddle_predictor(config))


def _run(predictor: Any, feed: Arrays) -> Arrays:
    for index, name in enumerate(predictor.get_input_names()):
        predictor.get_input(index).from_numpy(np.atleast_1d(feed[name]))
    predictor.run()
    names = predictor.get_output_names()
    return {name: _copied(predictor.get_output(index).numpy()) for index, name in enumerate(names)}


def _copied(array: Any) -> Any:
    if array.dtype == bool:  # the binding gives these the strides 0
        array = np.lib.stride_tricks.as_strided(array, [array.size], [1]).reshape(array.shape)
    return np.array(array)
