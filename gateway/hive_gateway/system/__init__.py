"""The state of the install as a whole."""
