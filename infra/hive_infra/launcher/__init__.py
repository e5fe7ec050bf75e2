"""`hive up`: every part as a child process, on an embedded Postgres."""
