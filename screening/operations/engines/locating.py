"""Finds a model's weights on this machine, fetching them from the programme's storage once."""

from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage

from analysis import pipeline
from screening.config.storage import DurableStorage
from screening.operations import stored
from screening.operations.models import InstalledModel, Use


def locate(version: str = "") -> tuple[str, Path | None]:
    """The engine and the file of that version, or with "" of the model in service."""
    which = {"version": version} if version else {"use": Use.SERVICE}
    if model := InstalledModel.objects.filter(**which).first():
        return "learned", local_copy(model)
    if version and version != shipped_version():
        raise pipeline.EngineError(f"The model {version} is not installed.")
    return shipped_engine(), None


def shadow_models() -> list[str]:
    return list(InstalledModel.objects.filter(use=Use.SHADOW).values_list("version", flat=True))


def in_service() -> InstalledModel | None:
    return InstalledModel.objects.filter(use=Use.SERVICE).first()


def shipped_engine() -> str:
    return str(settings.ENGINE or pipeline.DEFAULT_ENGINE)


def shipped_version() -> str:
    """Empty if its weights cannot be read."""
    try:
        return _version_of(shipped_engine())
    except (OSError, ValueError):
        return ""


@lru_cache
def _version_of(engine: str) -> str:
    from analysis.classical.weights import load_weights
    from analysis.learned.model import SHIPPED, Model

    return Model.open(SHIPPED).version if engine == "learned" else load_weights().version


def local_copy(model: InstalledModel) -> Path:
    name = str(model.file)
    path = Path(settings.DATA_DIR, name)
    try:
        _fetch(name, path)
    except OSError as error:
        raise pipeline.EngineError(f"The model {model.version} cannot be read: {error}") from error
    return path


@lru_cache
def _fetch(name: str, path: Path) -> None:
    """Each process checks the copy once, and replaces one that has been damaged."""
    if not _is_sound(name, path):
        with default_storage.open(name) as file:
            DurableStorage(path.parent).save(path.name, file)
        if not _is_sound(name, path):
            raise OSError(f"{name} is damaged in the storage. Install it again")


def _is_sound(name: str, path: Path) -> bool:
    return stored.digest_of(path) == stored.promised_digest(name)
