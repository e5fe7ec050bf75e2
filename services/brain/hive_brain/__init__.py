"""Notes, documents and search."""
