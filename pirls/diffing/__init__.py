"""Compares two programs. The name `pirls.diff` belongs to the public function."""
