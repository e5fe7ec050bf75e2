"""Postgres: one schema and one role for each service."""
