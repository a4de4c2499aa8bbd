"""The dtypes that `check` refuses, against the kernels that real Paddle has."""

import json

from pirls.analysis.shapes.dtypes import WITHOUT_KERNEL


def test_paddle_has_no_kernel_for_a_refused_dtype(paddle, release):
    kernels = json.loads(paddle(release).run("print_kernels.py").splitlines()[-1])
    assert "float32" in kernels["relu"]
    found = {op: set(kernels.get(op, ())) & set(refused) for op, refused in WITHOUT_KERNEL.items()}
    assert {op: dtypes for op, dtypes in found.items() if dtypes} == {}
