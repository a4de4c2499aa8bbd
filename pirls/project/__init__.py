"""Files, documents and the Python API."""
