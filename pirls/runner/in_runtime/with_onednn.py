"""Paddle's predictor with oneDNN on."""

from functools import partial

from . import with_paddle

VERSION = with_paddle.VERSION
run = partial(with_paddle.run, onednn=True)
