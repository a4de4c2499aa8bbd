"""A model in, a model or a view of it out."""
