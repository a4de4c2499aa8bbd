"""What ONNX's restrictions are for, where no drawn model shows it."""

from tests.targets.faults.openvino import of_quadrangles
from tests.targets.restrictions import unshown, witness

witness("onnx", "rotated boxes")(of_quadrangles)
unshown("onnx", "the oracle is a later Paddle", "^round")
unshown("onnx", "its outputs are random", "^multinomial")
unshown("onnx", "the node holds that number as an attribute or a constant", "dynamic", "no parameter")
