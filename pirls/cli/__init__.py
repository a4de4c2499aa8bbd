"""The command line: the process, its parser, and what the modules of `commands` share."""
