"""Other programs that do the same work, and the upstream that they serve."""
