"""Search by keyword and by meaning, over indexes that are rebuilt from Postgres."""
