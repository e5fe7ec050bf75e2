"""The Celery worker, and the agent loop that it runs."""
