"""Seeded random shapes and inputs for the cases in `shape_cases/`."""

import random

import paddle


class Draws(random.Random):
    """A quarter of the trials have only plain dims, so that fussy ops get built too."""

    def __init__(self, case, trial):
        super().__init__(f"{case} {trial}")
        self.trial = trial
        self._inputs = 0

    def pick(self, *options):
        return self.choice(options)

    def flag(self):
        return self.random() < 0.5

    def dim(self, low=1, high=6):
        """A size, which is sometimes 0."""
        return 0 if self.trial % 4 == 3 and self.random() < 0.25 else self.randint(low, high)

    def dims(self, least=0, most=4):
        """From `least` to `most` sizes. None is dynamic: `tensor` hides some."""
        return [self.dim() for _ in range(self.randint(least, max(least, most)))]

    def axis(self, rank):
        return self.randrange(-max(rank, 1), max(rank, 1))

    def broadcastable(self, dims):
        """Dims that broadcast to `dims`."""
        return [self.pick(dim, dim, 1) for dim in dims[self.randint(0, len(dims)) :]]

    def exact(self, dims, dtype="float32"):
        """An input with just these dims."""
        self._inputs += 1
        value = paddle.static.data(f"x{self._inputs}", list(dims), dtype)
        value.stop_gradient = "int" in dtype or dtype == "bool"
        return value

    def tensor(self, dims=None, dtype="float32"):
        """An input with these dims or random ones, of which some may be dynamic."""
        chance = 0.3 if self.trial % 4 else 0
        dims = self.dims() if dims is None else dims
        return self.exact([-1 if self.random() < chance else dim for dim in dims], dtype)

    def backward(self, outputs):
        """Add the gradient ops that lead from the outputs to every input."""
        outputs = outputs if isinstance(outputs, list | tuple) else [outputs]
        ops = paddle.static.default_main_program().global_block().ops
        inputs = [op.result(0) for op in ops if op.name() == "pd_op.data" and not op.result(0).stop_gradient]
        paddle.autograd.ir_backward.grad(list(outputs), inputs, allow_unused=True)
