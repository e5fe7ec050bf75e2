"""First steps, and the hive at a glance."""
