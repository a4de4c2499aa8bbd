"""One module for each command, with `add_arguments(parser)` and `run(arguments)`.

`cli/parser.py` lists them, and imports only the one that was asked for.
"""
