"""Finds the statements and the programs among a file's lines."""
