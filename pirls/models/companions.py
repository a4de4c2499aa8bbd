"""The files that follow a model to another folder: its configuration, its labels and its tokenizer."""

import filecmp
import re
from os.path import normcase
from pathlib import Path

from pirls.documents.files import (
    MODEL_NAME,
    MODEL_SUFFIXES,
    ONNX_SUFFIX,
    WEIGHTS_SUFFIX,
    is_pir_file,
    is_same_file,
    reporting,
)
from pirls.models.model import Model
from pirls.targets.known import LEGACY_SUFFIX

_USUAL_STEM = Path(MODEL_NAME).stem
_OF_MODELS = (WEIGHTS_SUFFIX, ONNX_SUFFIX, LEGACY_SUFFIX)
_CONFIGURATION = (
    r"(inference|infer_cfg|deploy|pipeline)\.ya?ml|((model|generation|(pre)?processor)_)?config\.json"
)
_LABELS = (
    r"(.*[_.-])?(labels?|label_?(list|map|names)|classes|class_names|synset|dict)([_.-].*)?\.txt|ppocr_keys\w*\.txt"
    r"|(labels|label_?(list|map|names)|id2label|label2id|classes)\.json|coco\.names"
)
_TOKENIZER = (
    r"(.*[_.-])?vocab\.(txt|json)|merges\.txt|(tokenizer(_config)?|special_tokens_map|added_tokens)\.json"
    r"|(tokenizer|spiece|spm|sentencepiece(\.\w+)?)\.model|\w+\.(spm|tiktoken)|chat_template\.(json|jinja)"
)
_COMPANION = re.compile(f"{_CONFIGURATION}|{_LABELS}|{_TOKENIZER}", re.IGNORECASE)


def companions(model: Model, destination: str) -> dict[Path, Path]:
    """Where each companion of a model belongs beside `destination`, and its original."""
    old, new, weights = Path(model.path), Path(destination), model.binding.file
    if (
        weights
        and is_same_file(Path(weights.name).parent, old.parent)
        and Path(weights.name).stem != old.stem
    ):
        old = Path(weights.name)  # of the model that a text was printed from
    if not old.is_file() or is_same_file(old.parent, new.parent):
        return {}
    with reporting("read", str(old.parent)):
        files = [file for file in sorted(old.parent.iterdir()) if file.is_file() and file.name[0] != "."]
    shared = files if _owns_folder(old) and _owns_folder(new) else []
    found = {
        new.parent / file.name: file
        for file in shared
        if _COMPANION.fullmatch(file.name) and not is_pir_file(str(file))
    }
    for file in files:
        is_namesake = file == old.with_name(old.stem + file.suffix)  # on Windows, whatever the case
        if is_namesake and file.suffix.lower() in (".yml", ".yaml") and file not in found.values():
            found[new.with_suffix(file.suffix)] = file
    return found


def is_copy_of(file: Path, original: Path) -> bool:
    with reporting("read", str(file)):
        return file.is_file() and filecmp.cmp(file, original, shallow=False)


def _owns_folder(model: Path) -> bool:
    """Whether a folder's shared files are this model's. Beside unrelated models, they could be anyone's."""
    stem = normcase(model.stem)
    if stem.startswith(_USUAL_STEM):
        return True
    if any((model.parent / (_USUAL_STEM + suffix)).exists() for suffix in MODEL_SUFFIXES):
        return False
    if model.with_name("infer_cfg.yml").exists() and stem == "model":  # as PaddleDetection exports
        return True
    with reporting("read", str(model.parent)):
        others = [normcase(file.stem) for file in model.parent.iterdir() if file.suffix.lower() in _OF_MODELS]
    return all(stem.startswith(each) or each.startswith(stem) for each in others)
