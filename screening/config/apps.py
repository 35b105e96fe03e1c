"""Binds `shared_task` to Sightline's Celery app in every process that sets up Django."""

from importlib import import_module

from django.apps import AppConfig


class Config(AppConfig):
    name = "screening.config"

    def ready(self) -> None:
        import_module("screening.config.celery")
