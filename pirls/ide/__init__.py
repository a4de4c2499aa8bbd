"""Editor features on plain data, with no knowledge of LSP."""
