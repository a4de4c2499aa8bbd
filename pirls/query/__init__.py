"""Finds ops by their dataflow."""
