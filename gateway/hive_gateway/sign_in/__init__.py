"""The owner's password, one-time links and sessions."""
