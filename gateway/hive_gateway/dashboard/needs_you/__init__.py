"""What waits for the owner's word."""
