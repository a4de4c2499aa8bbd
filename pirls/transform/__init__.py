"""A program in, a program out."""
