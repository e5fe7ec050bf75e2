"""Conversations with stored history."""
