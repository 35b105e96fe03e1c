"""Lets the apps above add their own sections to the pages of a person and a visit."""

from collections.abc import Iterable

from django.db.models import Model
from django.http import HttpRequest
from django.utils.module_loading import import_string


def render_panels(paths: Iterable[str], request: HttpRequest, subject: Model) -> list[str]:
    """Each path names a function of the request and the subject that returns safe HTML."""
    return [html for path in paths if (html := import_string(path)(request, subject)).strip()]
