"""Keyword search over an index that is rebuilt from Postgres."""
