"""The owner's auto, ask and deny rules."""
