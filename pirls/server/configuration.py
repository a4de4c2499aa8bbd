"""Finds an open file's configuration, and hears when one changes."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from lsprotocol import types as lsp
from pygls.uris import to_fs_path
from pygls.workspace import Workspace

from pirls.documents.config.configuration import FILE_NAMES, configuration_in, configuration_of
from pirls.documents.document import Options


class Settings(NamedTuple):
    options: Options = Options()
    is_excluded: bool = False
    complaint: str | None = None  # why the configuration could not be read again


def settings_for(uri: str, root: str | None) -> Settings:
    """What is in no folder of this machine gets the workspace's. Raises `Error` for a bad configuration."""
    if path := _path_of(uri):
        configuration, folder = configuration_of(path), Path(path).parent
        is_real = folder != folder.parent and os.path.isdir(folder)  # `/name` is how editors spell no folder
        if configuration.path or is_real or urlsplit(uri).scheme == "file":
            return Settings(configuration.options, configuration.excludes(path))
    return Settings(configuration_in(root).options) if root else Settings()


def root_of(workspace: Workspace) -> str | None:
    uri = workspace.root_uri or next(iter(workspace.folders), None)
    return _path_of(uri) if uri else None


def _path_of(uri: str) -> str | None:
    """Other schemes, such as `git:` and `vscode-remote:`, hold a file's path too."""
    parts = urlsplit(uri)
    if parts.scheme == "file":
        return to_fs_path(uri)
    return to_fs_path(f"file://{parts.path}") if parts.path.startswith("/") else None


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
