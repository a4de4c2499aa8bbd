"""Finds the YAML files that describe a model, and checks them. Without any, no YAML library is loaded."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from pirls.base.findings import Checked, in_file
from pirls.base.spans import split_lines
from pirls.documents.config.selection import Selection
from pirls.documents.document import Document
from pirls.documents.files import MODEL_NAME, MODEL_SUFFIXES, ONNX_SUFFIX, model_file
from pirls.ir.program import Program

if TYPE_CHECKING:
    from pirls.analysis.sizes.table import Sizes

YAML_NAMES = ("inference.yml", "infer_cfg.yml")


def yaml_files(model: str) -> list[str]:
    """A model's YAML files. A folder's own belong to its `inference.*`, or to any model if it has none."""
    folder, stem, usual = os.path.dirname(model), Path(model).stem, Path(MODEL_NAME).stem
    owners = (os.path.join(folder, usual + suffix) for suffix in (*MODEL_SUFFIXES, ONNX_SUFFIX))
    is_usual = os.path.normcase(stem) == usual
    shared = YAML_NAMES if is_usual or not any(map(os.path.exists, owners)) else ()
    paths = (
        os.path.join(folder, name) for name in dict.fromkeys([f"{usual if is_usual else stem}.yml", *shared])
    )
    return [*filter(os.path.isfile, paths)]


def described_model(path: str) -> str:
    """A folder's YAML is checked with its model. Any other path stands for itself."""
    is_yaml = os.path.normcase(os.path.basename(path)) in YAML_NAMES and os.path.isfile(path)
    return os.path.normpath(model_file(os.path.dirname(path) or ".")) if is_yaml else path


def check_folder(document: Document, model: str) -> list[Checked]:
    """Checks the YAML of the JSON at the path `model`, unless the program could not be read whole."""
    programs = document.source.programs
    if not model.lower().endswith(".json") or len(programs) != 1 or not yaml_files(model):
        return []
    if any(error.severity == "error" for error in document.source.errors()):
        return []
    return check_yaml(model, programs[0], lambda: document.sizes(programs[0]), document.options.selection)


def check_yaml(
    model: str, program: Program, sizes: "Callable[[], Sizes]", selection: Selection
) -> list[Checked]:
    """The YAML files of the program at the path `model` that have findings."""
    checked = []
    for path in yaml_files(model):
        from pirls.models.folder.mismatches import mismatches
        from pirls.models.folder.nodes import read_yaml

        text, root, faults = read_yaml(path)
        found = faults or mismatches(root, os.path.basename(path), program, sizes)
        findings = [
            in_file(path, each._replace(severity=selection.severity(each.rule, each.severity)))
            for each in sorted(found)
            if each.rule not in selection.off
        ]
        checked += [Checked(path, findings, split_lines(text))] if findings else []
    return checked
