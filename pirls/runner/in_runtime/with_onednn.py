"""Paddle's predictor with oneDNN on."""

from functools import partial

from . import with_paddle

VERSION = with_paddle.VERSION
load = partial(with_paddle.load, onednn=True)
