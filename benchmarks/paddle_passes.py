"""Makes Paddle's predictor print its oneDNN passes on the model that the argument names."""

import sys
from pathlib import Path

from paddle import inference

model = Path(sys.argv[1])
config = inference.Config(str(model), str(model.with_suffix(".pdiparams")))
config.enable_mkldnn()
config.switch_ir_debug(True)
inference.create_predictor(config)
