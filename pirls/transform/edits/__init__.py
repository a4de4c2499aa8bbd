"""The changes that a user asks for: to inputs, outputs, names and shapes."""
