"""What is wrong in the YAML that tells PaddleOCR, PaddleX or PaddleDetection how to use a model."""

from pirls.lint.rule import Rule

INVALID_YAML = Rule(
    "invalid-yaml",
    "warning",
    "The `inference.yml` or `infer_cfg.yml` beside a model is not YAML in UTF-8. So it goes unchecked.",
)
LABELS_MISMATCH = Rule(
    "labels-mismatch",
    "warning",
    "The dictionary or the label list in a model's YAML does not fit the model's classes. The model loads, "
    "and its results get the wrong characters or labels. With `CTCLabelDecode`, the classes are the blank, "
    "the entries of `character_dict`, and usually a space. Take the list that the model was trained with.",
)
INPUT_MISMATCH = Rule(
    "input-mismatch",
    "warning",
    "A model's YAML names an input that the model lacks, or a size that it does not take. The size is that "
    "which pre-processing ends with, or one of the shapes for TensorRT. It must agree with the input's "
    "static dims, and obey the size rules that `pirls info` lists.",
)
MISSING_MODEL_NAME = Rule(
    "missing-model-name",
    "warning",
    "An `inference.yml` has no `Global.model_name`. PaddleX and PaddleOCR 3 choose their code by that name, "
    "and refuse a folder without it. Add the name of the official model that this one was trained from.",
)
