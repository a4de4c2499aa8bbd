"""Print a JSON object with the dtypes for which each kernel is registered."""

import json

from paddle.base import core

if __name__ == "__main__":
    kernels = core._get_registered_phi_kernels()
    # A key reads `(CPU, Undefined(AnyLayout), float32)`.
    print(json.dumps({name: [key[:-1].split()[-1] for key in keys] for name, keys in kernels.items()}))
