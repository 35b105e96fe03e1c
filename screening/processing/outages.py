"""Tells a failure of the whole storage from the failure of one file."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from screening.imaging.models import Photograph

_SAMPLE = 3
_TRIAL, _TRIAL_BYTES = "cache/trial", 2**20


def originals_are_there(apart_from: int | None = None) -> bool:
    """A dropped share or a wrong bucket raises no error of its own: it only looks empty."""
    names = Photograph.objects.exclude(pk=apart_from or 0).values_list("original", flat=True)
    sample = [*names.order_by("-pk")[:_SAMPLE], *names.order_by("pk")[:_SAMPLE]]
    return not sample or any(map(default_storage.exists, sample))


def storage_works(apart_from: int) -> bool:
    """Whether it holds the other photographs, and has room for a result."""
    try:
        if not originals_are_there(apart_from):
            return False
        default_storage.save(_TRIAL, ContentFile(bytes(_TRIAL_BYTES)))
        default_storage.delete(_TRIAL)
    except Exception:  # Each backend has its own errors.
        return False
    return True
