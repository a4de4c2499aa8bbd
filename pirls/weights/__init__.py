"""A model's `.pdiparams` file."""
