"""Staff in each role, and clients signed in as them."""

import itertools
import random

import pytest
from django.core.cache import caches
from django.db import connection
from django.test import Client
from hypothesis import settings as hypothesis_settings

from screening.accounts import tokens
from screening.accounts.models import Role, Site
from screening.accounts.services import create_user
from screening.audit import guard

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

PASSWORD = "correct horse battery"


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Django empties tables between tests, which the audit log's triggers would refuse."""
    with django_db_blocker.unblock():
        guard.remove(connection)


@pytest.fixture(autouse=True)
def _own_storage(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")
    caches["local"].clear()


@pytest.fixture(autouse=True)
def _same_luck():
    """The blind sample is drawn at random, and changes what pages show and in which order."""
    random.seed(0)


@pytest.fixture
def site(db):
    return Site.objects.default()


@pytest.fixture
def other_site(site):
    return Site.objects.create(name="Other site", code="other")


@pytest.fixture
def make_user(site):
    numbers = itertools.count(1)

    def make(role, name=None, sites=None, **more):
        return create_user(name or f"{role}{next(numbers)}", role, PASSWORD, sites=sites, **more)

    return make


@pytest.fixture
def uploader(make_user):
    return make_user(Role.UPLOADER, "uploader")


@pytest.fixture
def ophthalmologist(make_user):
    return make_user(Role.OPHTHALMOLOGIST, "ophthalmologist")


@pytest.fixture
def coordinator(make_user):
    return make_user(Role.COORDINATOR, "coordinator")


@pytest.fixture
def admin(make_user):
    return make_user(Role.ADMIN, "admin")


@pytest.fixture
def outsider(make_user, other_site):
    return make_user(Role.COORDINATOR, "outsider", sites=[other_site])


@pytest.fixture
def client_for():
    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def api_for():
    from rest_framework.test import APIClient

    return lambda user: APIClient(HTTP_AUTHORIZATION=f"Token {tokens.issue(user, 'test')}")
