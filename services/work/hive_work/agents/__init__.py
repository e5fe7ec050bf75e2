"""Agents: a name, a model, instructions and limits."""
