"""The requests `pirls/status` and `pirls/bookkeeping`."""

from lsprotocol import types as lsp

from pirls.dialects.releases import release_of_version
from pirls.server.buffer import Buffer
from pirls.server.feature import Feature
from pirls.server.worker import Rank


def status(buffer: Buffer, params: object, client: lsp.ClientCapabilities) -> dict[str, object]:
    """The releases that the file was checked for. Its rank puts it after the diagnostics."""
    if buffer.settings.is_excluded:
        return {"unchecked": "the configuration excludes this file"}
    if buffer.settings.complaint:
        return {"unchecked": buffer.settings.complaint}
    document = buffer.document()
    if document is None or not document.source.programs:
        return {"unchecked": "no PIR program could be read"}
    options = document.options
    releases = options.releases or {
        options.paddle or release_of_version(program.version) for program in document.source.programs
    }
    return {"releases": [release.name for release in sorted(releases)]}


def bookkeeping(buffer: Buffer, params: object, client: lsp.ClientCapabilities) -> list[str]:
    from pirls.graph.brief import BOOKKEEPING_NAMES

    return sorted(BOOKKEEPING_NAMES)


FEATURES = [
    Feature("pirls/status", status, rank=Rank.PART),
    Feature("pirls/bookkeeping", bookkeeping, early=bookkeeping),
]
