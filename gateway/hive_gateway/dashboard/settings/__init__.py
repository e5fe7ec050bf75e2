"""One tab for each kind of setting."""
