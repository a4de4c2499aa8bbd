"""Fuzzes pirls's readers. Run it with `python dev.py fuzz`."""
