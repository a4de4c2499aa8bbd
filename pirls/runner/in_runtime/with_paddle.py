"""Paddle's predictor on the CPU, from 2.6 on."""

from __future__ import annotations

import os
from functools import partial

import paddle
from paddle import inference

from .arrays import Arrays, Predictor

VERSION = paddle.__version__


def configured(model: str, weights: str, onednn: bool = False) -> inference.Config:
    has_weights = not model.endswith(".pdmodel") or (os.path.exists(weights) and os.path.getsize(weights))
    config = inference.Config(model, weights if has_weights else "")
    config.disable_glog_info()
    if onednn or not VERSION.startswith("2."):  # a model converted for Paddle 2 must suit its defaults
        (config.enable_mkldnn if onednn else config.disable_mkldnn)()  # up to 3.1 these are the only names
    return config


def load(model: str, weights: str, onednn: bool = False) -> Predictor:
    return partial(_run, inference.create_predictor(configured(model, weights, onednn)))


def _run(predictor: inference.Predictor, feed: Arrays) -> Arrays:
    for name in predictor.get_input_names():
        predictor.get_input_handle(name).copy_from_cpu(feed[name])
    predictor.run()
    return {name: predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()}


def save_json(program: paddle.static.Program, path: str) -> None:
    """Paddle 3.0 must be told the format's version."""
    paddle.base.core.serialize_pir_program(program, path, *([1] if VERSION.startswith("3.0.") else []))
