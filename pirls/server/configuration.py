"""Finds an open file's configuration, and hears when one changes."""

import os
from typing import NamedTuple
from urllib.parse import urlsplit

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from pirls.project.configuration import FILE_NAMES, configuration_in, configuration_of
from pirls.project.document import Options


class Settings(NamedTuple):
    options: Options = Options()
    is_excluded: bool = False
    mistake: str | None = None  # why the configuration could not be read again


def settings_for(uri: str, root: str | None) -> Settings:
    """What is not a file gets the workspace's. Raises `Error` for a bad configuration."""
    path = to_fs_path(uri) if urlsplit(uri).scheme == "file" else None
    if path is None:
        return Settings(configuration_in(root).options) if root else Settings()
    configuration = configuration_of(path)
    return Settings(configuration.options, configuration.excludes(path))


def is_configuration(uri: str) -> bool:
    return os.path.basename(urlsplit(uri).path) in FILE_NAMES


def watching(client: lsp.ClientCapabilities) -> lsp.RegistrationParams | None:
    """What asks the client to report changes on disk, if it can."""
    able = client.workspace and client.workspace.did_change_watched_files
    if not (able and able.dynamic_registration):
        return None
    watchers = [lsp.FileSystemWatcher(f"**/{name}") for name in FILE_NAMES]
    options = lsp.DidChangeWatchedFilesRegistrationOptions(watchers)
    return lsp.RegistrationParams(
        [lsp.Registration("configuration", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)]
    )
