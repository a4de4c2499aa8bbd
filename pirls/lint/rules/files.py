"""What is wrong with a model's files and the YAML beside them, as opposed to its program."""

from pirls.lint.rule import Rule
from pirls.lint.rules.reading import NO_PROGRAM

WRONG_FILE = Rule(
    "wrong-file",
    "error",
    "The file is something other than a program. It is a Git LFS pointer, a web page, a server's error "
    "response, an archive, a pickle, a notebook, a program with HTML escapes, a model's weights, "
    "an ONNX model, or a `.pdmodel` from Paddle 2. pirls tells by content, whatever the file's name.",
    failing="<html><head><title>404 Not Found</title></head></html>",
    passing=NO_PROGRAM.passing,
)
DAMAGED_WEIGHTS = Rule(
    "damaged-weights",
    "error",
    "The `NAME.pdiparams` beside `NAME.json` cannot be read to its end. It is empty, truncated or corrupt, "
    "or is another kind of file, such as a Git LFS pointer. Download or export it again.",
)
WEIGHTS_MISMATCH = Rule(
    "weights-mismatch",
    "error",
    "The tensors in `NAME.pdiparams` differ from the parameters of `NAME.json` in count, dtype or shape. "
    "The file stores no names: its tensors bind to the parameters in the sorted order of theirs. Either the "
    "two files come from different exports, or a parameter was added, deleted or renamed.",
)
UNPORTABLE_WEIGHTS = Rule(
    "unportable-weights",
    "warning",
    "The weights fit `paddle.static.load_inference_model`, but not Paddle's inference predictor. The first "
    "reads a tensor for each persistable `pd_op.data`, and only one for parameters that share a name. "
    "The predictor reads one for each persistable `builtin.parameter`, and no others.",
)
MISSING_WEIGHTS = Rule(
    "missing-weights",
    "warning",
    "An `inference.json` has parameters, but no `inference.pdiparams` lies beside it. Paddle 3.3 may then "
    "run the model with no error, and return zeros.",
)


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
