import pytest
from django.core.files.base import ContentFile
from django.db import connection

from screening.accounts.models import Role
from screening.audit import guard
from screening.imaging import originals
from screening.imaging.models import Photograph
from tests.factories.intake import retina_bytes
from tests.screening.access.world import fill


@pytest.fixture
def rows(site, make_user):
    """A row of every kind, with every file in the storage."""
    keys = fill(site, {role: make_user(role) for role in Role})
    file = ContentFile(retina_bytes(99))
    sha256 = originals.digest(file)
    stored = {"sha256": sha256, "original": originals.store(sha256, file), "state": "failed"}
    Photograph.objects.filter(visit=None).update(**stored)
    return keys


@pytest.fixture
def restoring(transactional_db, settings):
    """A restore brings back the audit log's triggers, which would stop the tables being emptied."""
    settings.SECRET_KEY = settings.SECRET_KEY
    yield
    guard.remove(connection)
