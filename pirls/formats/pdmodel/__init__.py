"""Paddle 2's `.pdmodel`, the legacy format."""
