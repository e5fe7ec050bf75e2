"""The private hosts that the owner lets actions reach."""
