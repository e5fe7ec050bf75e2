"""What every part shares: actions, the link, the database, jobs and the outbound check."""
