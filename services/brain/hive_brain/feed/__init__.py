"""Feeding: files in, notes out."""
