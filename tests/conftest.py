import signal

import pytest

from pirls.analysis.shapes import inference

# These need Paddle or the network, so they run only when named on pytest's command line,
# as `python dev.py paddle` and `python dev.py packaging` do.
collect_ignore = ["oracle", "test_install.py"]

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# A shape function that raises fails the test, unless that asks for `odd_arguments`.
TOLERATED, inference.ODD_ARGUMENTS = inference.ODD_ARGUMENTS, ()


@pytest.fixture
def odd_arguments(monkeypatch):
    """As for users: an op whose shape function cannot cope with its arguments keeps its declared types."""
    monkeypatch.setattr(inference, "ODD_ARGUMENTS", TOLERATED)
