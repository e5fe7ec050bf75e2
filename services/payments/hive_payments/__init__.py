"""The payments service. It has its process, schema and link, and declares no actions yet."""
