"""The way out. Every outbound socket comes from the dialer."""
