"""Which engine and weights analyse a job, as the settings name them."""

from pathlib import Path

from django.conf import settings
from django.utils.module_loading import import_string

from analysis import pipeline
from screening.processing.models import Analysis


def locate(shadow_model: str = "") -> tuple[str, Path | None]:
    """The engine and its model file (None for the one shipped); "" is the one in service."""
    if settings.LOCATE_MODEL:
        found: tuple[str, Path | None] = import_string(settings.LOCATE_MODEL)(shadow_model)
        return found
    return settings.ENGINE or pipeline.DEFAULT_ENGINE, None


def check() -> None:
    """Load the weights in service, or raise `EngineError`."""
    pipeline.check(*locate())


def shadow_models() -> list[str]:
    """The candidates that also analyse each new photograph."""
    return list(import_string(settings.SHADOW_MODELS)()) if settings.SHADOW_MODELS else []


def protocol_version() -> str:
    return str(import_string(settings.PROTOCOL_VERSION)()) if settings.PROTOCOL_VERSION else ""


def version_in_service() -> str:
    """The model that gave the latest result. No model sees an angiogram or a greyscale picture."""
    graded = Analysis.objects.exclude(engine="vessels").order_by("pk")
    return graded.values_list("model_version", flat=True).last() or ""
