"""Finds the PIR files under a folder, less those that its configuration excludes."""

import os

from pirls.documents.config.configuration import Configuration, configuration_in, configuration_of
from pirls.documents.files import WEIGHTS_SUFFIX, is_pir_file, lacks_program


def discover(path: str) -> list[str]:
    """The PIR files under a folder, in order, less the excluded. Any other path stands for itself.

    What cannot be opened is listed too, so that reading it says why. So are weights without a program, and
    Paddle 2's models if there is nothing else.
    """
    if not os.path.isdir(path):
        return [path]
    found: list[str] = []
    old: list[str] = []
    outermost = configuration_in(path)
    asked_for_excluded = outermost.excludes(path, is_folder=True)
    for folder, children, names in os.walk(path, onerror=lambda error: found.append(error.filename)):
        configuration = configuration_in(folder)
        if asked_for_excluded and configuration.path == outermost.path:
            configuration = configuration._replace(exclude=None)
        children[:] = [
            name
            for name in sorted(children)
            if name[0] != "."
            and name != "node_modules"
            and not configuration.excludes(os.path.join(folder, name), is_folder=True)
        ]
        paths = (os.path.normpath(os.path.join(folder, name)) for name in sorted(names) if name[0] != ".")
        included = [file for file in paths if not configuration.excludes(file)]
        found.extend(file for file in included if is_pir_file(file) or _is_missed(file, configuration))
        old.extend(file for file in included if file.lower().endswith(".pdmodel"))
    return found or old


def _is_missed(weights: str, configuration: Configuration) -> bool:
    return lacks_program(weights) and not configuration.excludes(
        weights.removesuffix(WEIGHTS_SUFFIX) + ".json"
    )


def is_wanted(path: str) -> bool:
    """Whether a path is a folder or a PIR file, and its configuration does not exclude it."""
    if os.path.isdir(path):
        return not configuration_in(path).excludes(path, is_folder=True)
    return not configuration_of(path).excludes(path) and is_pir_file(path)
