"""The typed model, where text and JSON meet."""
