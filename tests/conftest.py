import signal

# These need Paddle or the network, so they run only when named on pytest's command line,
# as `python dev.py paddle` and `python dev.py packaging` do.
collect_ignore = ["oracle", "test_install.py"]

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
