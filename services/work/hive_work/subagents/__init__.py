"""Handing a task to a fresh, isolated agent."""
