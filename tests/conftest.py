import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from pirls.analysis.shapes import inference

# These need Paddle or the network, so they run only when named on pytest's command line,
# as `python dev.py paddle` and `python dev.py packaging` do.
collect_ignore = ["oracle", "test_install.py"]

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def makes_links():
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink(__file__, link := os.path.join(folder, "link"))
        return os.path.islink(link)
    return False


class NoLinks(pytest.skip.Exception, Exception):
    """Skips a test, but not the making of `tmp_path`, where pytest tries a link and catches `Exception`."""


def skip_link(*_, **__):
    raise NoLinks("needs symbolic links, which Wine lacks, and Windows allows only in developer mode")


if sys.platform == "win32" and not makes_links():
    os.symlink = Path.symlink_to = skip_link


@pytest.fixture
def strict_shape_functions(monkeypatch):
    """For sound programs. One that raises fails the test, where a user would get unknown dims."""
    monkeypatch.setattr(inference, "ODD_ARGUMENTS", ())
