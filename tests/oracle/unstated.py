"""The ops whose shape functions state less than Paddle declares. `test_shapes.py` allows no others.

"dtype" and "dims" are those of the first result, and "later" means those of the other results.
"""


def _parts(names_by_part):
    return {(name, part) for part, names in names_by_part.items() for name in names.split()}


# Mostly gradients, optimizers, quantizers and scratch results.
NEVER_STATED = _parts(
    {
        "dtype": """
            accuracy adadelta_ adagrad_ adam_ adamax_ adamw_ asgd_ bincount bmm_grad box_clip complex_grad
            conv2d_transpose_grad conv3d_transpose_grad dequantize_abs_max dequantize_linear dequantize_log
            equal_all fake_channel_wise_dequantize_max_abs fake_channel_wise_quantize_abs_max
            fake_channel_wise_quantize_dequantize_abs_max fake_dequantize_max_abs fake_quantize_abs_max
            fake_quantize_dequantize_abs_max fake_quantize_dequantize_moving_average_abs_max
            fake_quantize_range_abs_max flatten_grad fused_bias_residual_layernorm fused_rms_norm_quant
            gather_nd_grad gather_tree generate_proposals gumbel_softmax_grad huber_loss instance_norm_grad
            inverse_grad lamb_ matmul_with_flatten max_pool2d_with_index_grad momentum_ nadam_ nll_loss_grad
            quantize_linear radam_ reshape_grad rms_norm rmsprop_ sgd_ squeeze_grad unique unsqueeze_grad
        """,
        "later dtype": """
            accuracy adadelta_ adagrad_ adam_ adamax_ adamw_ asgd_ batch_norm batch_norm_ bmm_grad
            complex_grad conv2d_transpose_grad conv3d_transpose_grad dequantize_linear eigvalsh einsum
            fake_channel_wise_quantize_abs_max fake_channel_wise_quantize_dequantize_abs_max
            fake_quantize_abs_max fake_quantize_dequantize_abs_max
            fake_quantize_dequantize_moving_average_abs_max fake_quantize_range_abs_max
            fused_bias_residual_layernorm fused_rms_norm_quant generate_proposals hsigmoid_loss huber_loss
            instance_norm_grad lamb_ momentum_ nadam_ quantize_linear radam_ rms_norm rmsprop_ unique
            warpctc yolo_box yolo_loss
        """,
        "later dims": """
            asgd_ dequantize_linear eigvalsh einsum fused_bias_residual_layernorm fused_rms_norm_quant
            hsigmoid_loss instance_norm_grad median nadam_ nanmedian quantize_linear radam_ rms_norm unique
            warpctc yolo_loss
        """,
    }
)
# Unknown for some arguments, such as 0-d tensors or unknown dims. Some trial must still state them in full.
PARTLY_STATED = _parts(
    {
        "dtype": """
            all any bitwise_and_ gammaincc_ histogram multiply_ sum
        """,
        "dims": """
            accuracy_check add_n all_gather arange argmax broadcast_tensors c_concat cumsum diag diag_embed
            diagonal einsum expand_as fft_r2c gather_nd group_norm logcumsumexp matrix_nms
            max_pool3d_with_index multiclass_nms3 pool3d topk unique where
        """,
        "later dtype": """
            lu norm svd update_loss_scaling_
        """,
        "later dims": """
            adam_ adamw_ batch_norm batch_norm_ fake_quantize_dequantize_moving_average_abs_max
            fake_quantize_range_abs_max generate_proposals lamb_ lu matrix_nms max_pool3d_with_index norm
            rmsprop_ topk
        """,
    }
)
