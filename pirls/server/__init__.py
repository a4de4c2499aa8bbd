"""The language server: translate and delegate."""
