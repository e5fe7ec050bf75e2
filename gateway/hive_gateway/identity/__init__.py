"""Callers, their tokens and their labels."""
