"""Compares two programs."""
