"""`pirls edit`, for the command line, the API and the editor."""
