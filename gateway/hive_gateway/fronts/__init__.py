"""The ways in. Each turns a request into a call of the guard."""
