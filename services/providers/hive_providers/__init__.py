"""Shared env, model endpoints and HTTP requests."""
