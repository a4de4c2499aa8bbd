"""The registry of types, attributes and ops."""
