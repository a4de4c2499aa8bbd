import pytest

from pirls.graph.families import family_of


@pytest.mark.parametrize(
    ("family", "names"),
    [
        ("product", "conv2d_transpose depthwise_conv2d matmul_grad fused_gemm_epilogue flash_attn"),
        ("norm", "batch_norm_ layer_norm"),
        ("activation", "leaky_relu relu6 hardsigmoid log_softmax prelu gelu"),
        ("resampling", "max_pool2d_with_index linear_interp roi_align"),
        ("arranging", "strided_slice gather_nd take_along_axis unsqueeze shape64"),
        ("detection", "multiclass_nms3 yolo_box generate_proposals"),
        ("other", "add atanh linspace while sum"),
    ],
)
def test_families(family, names):
    assert {name: family_of(f"pd_op.{name}") for name in names.split()} == dict.fromkeys(
        names.split(), family
    )
