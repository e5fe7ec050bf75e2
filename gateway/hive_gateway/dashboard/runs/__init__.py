"""Runs, step by step."""
