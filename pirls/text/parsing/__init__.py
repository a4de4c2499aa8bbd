"""Reads one statement."""
