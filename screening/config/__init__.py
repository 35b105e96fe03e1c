"""Settings, URLs and the Celery app: the one place where the apps are joined together."""
