"""One module per file format: read, check, write."""
