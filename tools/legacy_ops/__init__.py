"""Generates the table of legacy ops. See `tools/target_tables.py`."""
