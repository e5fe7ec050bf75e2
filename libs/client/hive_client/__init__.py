"""A typed client for HivemindOS."""
