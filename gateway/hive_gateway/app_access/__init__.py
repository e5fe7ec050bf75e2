"""Outside apps asking for access, and the owner's answer."""
