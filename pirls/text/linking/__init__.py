"""Joins statements into programs."""
