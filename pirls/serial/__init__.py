"""JSON to model and back."""
