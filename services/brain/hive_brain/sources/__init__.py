"""Connected sources: material that keeps arriving, stays untrusted, and can be undone."""
