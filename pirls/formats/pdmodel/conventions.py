"""Where the runtimes that read a `.pdmodel` want the same program written differently."""

from collections.abc import Callable
from typing import NamedTuple

from pirls.ir.operations import Operation


class Conventions(NamedTuple):
    """The defaults are how Paddle 2 itself exports."""

    has_scalars: bool = True  # or else a tensor without dims gets the shape [1]
    fills_exactly: bool = True  # or else `fill_constant` goes through float32
    resizes_placeholders: bool = True  # or else what a region sets must start with its final rank
    divides_down: bool = False  # `elementwise_div` floors integers, in float32, and stands for `floor_divide`
    finds_parameters_in_branches: bool = True  # or else a branch reads only the results of ops
    sets_loop_variables_at_once: bool = True  # or else one by one, so that none may share another's memory
    keeps_bounds_apart: bool = True  # or else those of `set_value` share memory, unless a `cast` gives them
    empties_arrays: bool = True  # before each run, or else an empty one is assigned to them
    has_rnn: Callable[[Operation], bool] = lambda op: True  # or else the layer becomes a loop over its steps
