"""Advice that names a flag of the command line, as it reads in an editor."""

import re

_REWORDINGS = {
    r"Choose with --from-paddle$": "Choose with a first line such as `// pir version=4`",
    r"with `--paddle ([\d.]+)`": r"for Paddle \1",
    r"with `(?:pirls convert )?--target (\w+)`": r"for the target \1",
    r"run `pirls convert --paddle ([\d.]+) MODEL -o NEW\.json`": r"convert the model for Paddle \1",
    r"run `pirls convert --target (\w+)(?: --opset \d+)? MODEL -o NEW\.\w+`": (
        r"convert the model for the target \1"
    ),
    r"use `--opset (\d+)` or later": r"set `opset` to \1 or later in pirls.toml",
    r"which `pirls edit --shape` can set": "which setting the input shapes can make it",
    r"`pirls edit --simplify`": "simplifying the model",
    r"; `--fix` follows": "; the quick fix follows",
}


def without_flags(message: str) -> str:
    for advice, rewording in _REWORDINGS.items():
        message = re.sub(advice, rewording, message)
    return message
