"""The parts of `tools/catalog.py`."""
