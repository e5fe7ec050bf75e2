"""Notes: saving, reading, listing and deleting, and who may see which."""
