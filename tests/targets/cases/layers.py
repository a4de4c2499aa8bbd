from tests.targets.building import case


@case("conv2d depthwise_conv2d conv2d_transpose", draws=1)
def convolution(b):
    groups = 4 if "depthwise" in b.name else 1
    more = [[]] if "transpose" in b.name else []
    return b.op(b.name, b.input([2, 4, 7, 8]), b.parameter([4, 4 // groups, 3, 3]), *more, groups=groups)


@case("pool2d", draws=2)
def pool(b):
    return b.op(
        b.name,
        b.input([2, 4, 7, 8]),
        b.pick([2, 2], [1, 1]),
        strides=[2, 2],
        paddings=[0, 0],
        ceil_mode=False,
        exclusive=True,
        data_format="NCHW",
        pooling_type="avg",
        global_pooling=False,
        adaptive=b.pick(False, True),
        padding_algorithm="EXPLICIT",
    )


@case("batch_norm_ layer_norm matmul softmax grid_sample dropout nearest_interp", draws=1)
def plain(b):
    x = b.input([2, 4, 7, 8])
    match b.name:
        case "batch_norm_":
            return b.op(
                b.name,
                x,
                *[b.parameter([4], low=0.5) for _ in range(4)],
                types=[("float32", [-1, 4, 7, 8]), *[("float32", [4])] * 4, ("uint8", [-1])],
                is_test=True,
                momentum=0.9,
                epsilon=1e-5,
                data_format="NCHW",
                use_global_stats=True,
                trainable_statistics=False,
            )
        case "layer_norm":
            return b.op(b.name, x, b.parameter([8]), b.parameter([8]), begin_norm_axis=3)
        case "matmul":
            return b.op(b.name, x, b.parameter([8, 3]))
        case "softmax":
            return b.op(b.name, x, axis=-1)
        case "grid_sample":
            return b.op(b.name, x, b.input([2, 3, 3, 2]), align_corners=False)
        case "dropout":
            return b.op(
                b.name, x, None, 0.25, is_test=True, mode="downgrade_in_infer", seed=0, fix_seed=False
            )
    return b.op(b.name, x, None, None, None, scale=[2.0, 2.0], interp_method="nearest", align_corners=False)
