"""The programs and passes of a log."""
