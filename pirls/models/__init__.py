"""A model on disk: opening it, binding its weights, its folder, and the one way to save."""
