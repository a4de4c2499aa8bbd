"""Paddle 3 reshapes a convolution's bias to 1xCx1x1. Runtimes fuse only the vector, added along axis 1."""

from pirls.formats.pdmodel.model import LegacyBlock, LegacyOp, Variable

_CONVOLUTIONS = ("conv2d", "depthwise_conv2d", "conv2d_transpose")


def flatten_biases(block: LegacyBlock) -> None:
    writers: dict[Variable, LegacyOp] = {}
    for op in block.ops:
        if op.type == "elementwise_add":
            [image], [addend] = op.inputs["X"], op.inputs["Y"]
            convolution, reshape = writers.get(image), writers.get(addend)
            if convolution and convolution.type in _CONVOLUTIONS and reshape and reshape.type == "reshape2":
                bias, channels = reshape.inputs["X"][0], image.dims[1]
                is_per_channel = bias.dims == (channels,) and addend.dims == (1, channels, 1, 1)
                if (
                    bias.is_parameter
                    and is_per_channel
                    and convolution.attributes["data_format"][1] == "NCHW"
                ):
                    op.inputs["Y"], op.attributes["axis"] = [bias], ("int", 1)
        writers |= dict.fromkeys(op.writes(), op)
