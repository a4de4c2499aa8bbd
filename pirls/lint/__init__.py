"""Rules: a model in, problems out."""
