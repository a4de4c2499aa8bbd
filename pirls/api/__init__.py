"""`import pirls`."""
