"""Arguments to try a function or a layer with, by the names of its parameters."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf


class Input(NamedTuple):
    """A placeholder."""

    shape: tuple[int, ...]
    dtype: str = "float32"


def by_name(table: dict[str, list[Any]]) -> dict[str, list[Any]]:
    return {name: values for names, values in table.items() for name in names.split()}


def weights(*shape: int) -> Any:
    return np.ones(shape, "float32")


IMAGE, VOLUME, SERIES = Input((2, 4, 4, 4)), Input((2, 4, 4, 4, 4)), Input((2, 4, 4))
MATRIX, VECTOR, COLOURS = Input((4, 4)), Input((4,)), Input((2, 4, 4, 3))
INDICES, MASK = Input((4,), "int32"), Input((4,), "bool")
# For a required parameter that has no row below.
TENSORS = [IMAGE, SERIES, VOLUME, MATRIX, COLOURS, VECTOR, INDICES, MASK]
TENSORS += [Input((2, 1, 4)), Input((4, 4), "complex64"), Input((4,), "string")]

# The first that TensorFlow takes is used.
ARGUMENTS = by_name(
    {
        "axis dim dimension seq_axis": [1, 0, [1]],
        "axes": [[1], 1],
        "shape dims": [[4, 4], [2, 4, 4, 4]],
        "size crop_size": [[2, 2], [1, 1, 1, 1], 2],
        "output_shape": [[2, 4, 4, 4], [2, 4, 4], [2, 4, 4, 4, 4]],
        "begin": [[0, 0, 0, 0]],
        "end multiples": [[1, 2, 2, 1]],
        "perm pattern": [[0, 2, 1, 3]],
        "paddings crops": [[[0, 0], [1, 1], [1, 1], [0, 0]], [[0, 0], [0, 0]]],
        "block_shape": [[2, 2], [1, 1]],
        "strides stride rates dilations": [1, [1, 1, 1, 1], [1, 1, 1, 1, 1]],
        "ksize sizes ksizes pool_size": [2, [1, 2, 2, 1], [1, 2, 2, 2, 1]],
        "window_shape": [[2, 2]],
        "padding": ["SAME"],
        "data_format": ["NHWC"],
        "pooling_type": ["MAX"],
        "filter filters kernel depthwise_filter pointwise_filter depthwise_kernel": [
            *(weights(*[1] * rank, 4, 4) for rank in (2, 1, 3)),
            4,
        ],
        "predictions": [MATRIX],
        "targets": [INDICES],
        "bias scale offset mean variance": [weights(4)],
        "weights": [weights(4, 4)],
        "biases": [weights(4)],
        "k depth block_size num num_segments num_or_size_splits repeats shift num_rows n units "
        "num_samples num_classes num_lower num_upper max_output_size max_output_size_per_class "
        "max_total_size frame_length frame_step kernel_size limit "
        "maxlen window_length": [2],
        "target_height target_width": [2, 8],
        "offset_height offset_width start": [0, 0.0],
        "rate keep_prob": [0.5, 2],
        "clip_value_min clip_value_max clip_norm variance_epsilon delta max_delta stop "
        "central_fraction contrast_factor saturation_factor": [0.5],
        "value": [IMAGE, SERIES, VOLUME, 0.5],
        "dtype type": [tf.int32, tf.float32],
        "indices ids segment_ids seq_lengths partitions box_indices box_ind": [
            INDICES,
            Input((4, 1), "int32"),
            Input((2,), "int32"),
        ],
        "labels": [MATRIX, INDICES],
        "logits": [MATRIX],
        "condition mask": [MASK],
        "pred": [Input((), "bool")],
        "boxes": [MATRIX, Input((2, 4, 1, 4))],
        "scores": [VECTOR, SERIES],
        "values inputs tensors": [[IMAGE, IMAGE], *TENSORS],
        "data": [*TENSORS, [IMAGE]],
        "equation": ["ij,jk->ik"],
        "seed": [[1, 2]],
        "fn": [lambda *values: values[0]],
        "elems": [MATRIX],
        "scalar": [2.0],
        "t_list": [[MATRIX]],
        "message": ["text"],
        "func": [np.negative],
        "inp": [[IMAGE]],
        "Tout": [tf.float32],
    }
)

# Optional parameters that are given all the same, since few callers leave them out.
USUAL = {"axis", "perm", "mean", "variance", "filter", "filters", "strides", "padding", "rate"}
USUAL |= {"labels", "logits", "limit", "stride", "box_ind", "crop_size", "output_shape", "k"}
USUAL |= {"seq_axis", "func", "inp", "Tout", "ksizes", "rates", "value"}

# Other values to try, one at a time. A flag is always tried both ways.
CHOICES = by_name(
    {
        "mode": ["CONSTANT", "REFLECT", "SYMMETRIC"],
        "method interpolation": (
            "bilinear nearest bicubic area lanczos3 lanczos5 gaussian mitchellcubic".split()
        ),
        "ord": ["euclidean"],
        "rate": [0],
        "keep_prob": [1],
    }
)
# Optional numbers, which are only tried as operands that the graph computes.
NUMBERS = by_name(
    {
        "on_value off_value constant_values iou_threshold score_threshold": [0.5],
        "delta": [1],
    }
)

LAYER_INPUTS = [IMAGE, SERIES, VOLUME, [SERIES, SERIES], MATRIX, Input((2, 4), "int32")]
LAYER_ARGUMENTS = by_name(
    {
        "units filters kernel_size pool_size input_dim output_dim num_heads key_dim n height "
        "width num_tokens groups": [2],
        "rate stddev scale factor height_factor width_factor": [0.5],
        "target_shape": [(-1,)],
        "dims": [(2, 1, 3)],
        "axes": [1],
        "activation": ["linear"],
    }
)
# Tracing and freezing a layer is slow, so only the flags that change its nodes are tried.
LAYER_FLAGS = {"unroll", "training", "use_causal_mask", "center", "scale", "mask_zero"}
