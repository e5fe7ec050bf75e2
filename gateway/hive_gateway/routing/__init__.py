"""Which service owns which action, and the links to them."""
