"""Holds the YAML in a model's folder against the model."""
