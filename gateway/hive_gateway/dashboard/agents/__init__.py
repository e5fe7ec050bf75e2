"""Agents, and conversations with them."""
