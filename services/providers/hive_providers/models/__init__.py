"""Model endpoints, and calls to them."""
