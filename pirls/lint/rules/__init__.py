"""The rules. A module here defines each `Rule` beside the check that reports it."""
