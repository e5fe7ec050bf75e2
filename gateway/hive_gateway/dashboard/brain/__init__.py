"""Searching, reading and feeding notes."""
