"""The owner's pages. They have no powers of their own: they call actions through the guard."""
