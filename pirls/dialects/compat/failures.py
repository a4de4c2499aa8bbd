"""What Paddle's messages mean when it cannot load or run a model."""

import re

_OTHER_RELEASE = (
    "`pirls check --paddle X.Y MODEL` names the op for the release X.Y that failed, "
    "and `pirls convert --paddle X.Y` cures most"
)
_CHECK = "`pirls check MODEL` says which"
# The first match counts, so the particular comes before the general.
_CAUSES = {
    r"Type of attribute: (?:strides|kernel_size|target_shape) is not right": (
        "a model from Paddle 3.1 or later was loaded on 3.0; "
        "run `pirls convert --paddle 3.0 MODEL -o NEW.json`"
    ),
    r"Type of attribute: (?:scale is not right|\w+ is not pir::FloatAttribute)": (
        f"a model from Paddle 3.3 was loaded on an older release; {_OTHER_RELEASE}"
    ),
    r"Type of attribute: \w+ is not [\w:]+|MUST be p?ir::\w+Attribute|attr type not support": (
        f"an attribute has the type that another release gives it; {_OTHER_RELEASE}"
    ),
    r"Not found \w+ in attr_map|(?<=\(InvalidArgument\) )\w+ does not exist": (
        f"an op has other attributes in the release that exported the model; {_OTHER_RELEASE}"
    ),
    r"The size of (?:in|out)puts must be equal to \d+"
    r"|large than op input size|must less than operands size": (
        f"an op has other operands or results in the release that exported the model; {_OTHER_RELEASE}"
    ),
    r"op \[\] kernel output args \(0\) defs should equal op outputs": (
        f"this release lacks an op, or a custom op's library is not loaded; {_CHECK}, given `--paddle X.Y`"
    ),
    r"ConvertPirAttribute2RuntimeAttribute not support": (
        "Paddle 3.3 cannot run interpolation with oneDNN on; "
        "run `pirls convert --target onednn MODEL -o NEW.json`, call `config.disable_onednn()`, or use 3.2"
    ),
    r"Tensor holds no memory": (
        "an op read a tensor that nothing had filled, as happens with a quantized model's weights; "
        "`pirls check MODEL` says if that is so"
    ),
    r"More than one shadow output named": "an output has an input's name; rename it with `edit --outputs`",
    r"The variable named \S+ is not found": (
        "the predictor may have merged two outputs that are computed alike; `pirls check MODEL` names them"
    ),
    r"The size 0 of regions must be equal to 2": (
        "the predictor fails on an `if` whose condition is a constant; `pirls edit --simplify` takes it out"
    ),
    r"key 'D' not found": "an attribute is NaN, which Paddle saves but cannot load; use another number",
    r"Invalid enum data type `\w+`": "an attribute names a dtype that Paddle cannot load; use another dtype",
    r"Unknown Attr a_layout": "Paddle 3.0 cannot load a layout attribute; use 3.1 or later",
    r"Unknown id \w+ for decompress dialect": (
        "Paddle saves the ops of this dialect, but cannot load them; deploy the model as it was exported"
    ),
    r"map::at": "the model's format version is one that this release does not know; run `pirls check MODEL`",
    r"Cannot find constant_folding@\w+ in scope": (
        "the program was saved after constant folding, without the folded tensors; deploy the exported model"
    ),
    r"please confirm whether the file is normal": "the model's JSON file is missing; check its path",
    r"attempting to parse an empty input": "the model's JSON file is missing or empty; check its path",
    r"parse_error\.101": f"the model's JSON file is cut short or is another kind of file; {_CHECK}",
    r"Not allowed to load partial data via load_combine_op": (
        "the weights file has more tensors than the model has parameters; take both from one export"
    ),
    r"whether the model file is complete or damaged|Cannot read tensor desc size": (
        f"the `.pdiparams` file is missing or ends early; {_CHECK}"
    ),
    r"Deserialize to tensor failed": (
        "the `.pdiparams` file holds something else, such as a Git LFS pointer; `pirls check MODEL` says what"
    ),
}
_UNKNOWN = {
    r"\b(?:\w+Error|\w+Met): \([A-Z][A-Za-z]+\) [^\n]{1,200}": (
        "pirls does not know its cause; run `pirls check --paddle X.Y MODEL` for the release that failed"
    ),
}


def known_cause(text: str) -> str | None:
    return next((cause for pattern, cause in _CAUSES.items() if re.search(pattern, text)), None)


def explained_failure(text: str) -> tuple[re.Match[str], str] | None:
    """The first known message of Paddle's that the text holds, with its cause and cure."""
    matches = ((re.search(pattern, text), cause) for pattern, cause in (_CAUSES | _UNKNOWN).items())
    return next(((match, cause) for match, cause in matches if match), None)
