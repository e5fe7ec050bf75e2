"""Shared env: keys and other values that the services use, encrypted at rest."""
