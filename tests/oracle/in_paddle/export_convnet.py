"""export_convnet.py FOLDER: export `net`, and write what it and its variants compute to `expected.npz`."""

import sys

import numpy as np
import paddle
from paddle import nn


def randomized_norm(channels):
    norm = nn.BatchNorm2D(channels, epsilon=0.01)
    for tensor in (norm.weight, norm.bias, norm._mean, norm._variance):
        tensor.set_value(paddle.uniform([channels], min=0.5, max=2))
    return norm


if __name__ == "__main__":
    paddle.seed(0)
    layers = [
        *(nn.Conv2D(3, 4, 3, bias_attr=False), randomized_norm(4), nn.Hardswish()),
        nn.Conv2D(4, 4, 1),
        *(nn.Conv2D(4, 2, 3, bias_attr=False), randomized_norm(2), nn.Hardswish()),
    ]
    net = nn.Sequential(*layers)
    net.eval()
    x = paddle.randn([2, 3, 8, 8]) * 2
    mean, deviation = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).reshape(2, 3, 1, 1)
    np.savez(
        f"{sys.argv[1]}/expected.npz",
        x=x.numpy(),
        original=net(x).numpy(),
        normalized=net(paddle.to_tensor((x.numpy() / 255 - mean) / deviation)).numpy(),
        dropped=nn.Sequential(*layers[:3], *layers[4:])(x).numpy(),
    )
    paddle.jit.save(net, f"{sys.argv[1]}/net", [paddle.static.InputSpec([-1, 3, 8, 8], "float32", "x")])
