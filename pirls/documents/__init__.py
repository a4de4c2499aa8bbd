"""A file's text, its programs and its findings."""
