"""Changes to a text that keep the rest as it is written."""
