import signal

import pytest

from pirls.analysis.shapes import inference

# These need Paddle or the network, so they run only when named on pytest's command line,
# as `python dev.py paddle` and `python dev.py packaging` do.
collect_ignore = ["oracle", "test_install.py"]

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def strict_shape_functions(monkeypatch):
    """For sound programs. One that raises fails the test, where a user would get unknown dims."""
    monkeypatch.setattr(inference, "ODD_ARGUMENTS", ())
