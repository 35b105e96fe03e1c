"""Walks every URL and API route anonymously, as each role, and as each role of another site."""

import re
from copy import deepcopy
from datetime import UTC, datetime
from io import BytesIO
from itertools import product

import pytest
from django.db import transaction
from django.http import HttpResponse
from django.test import Client
from django.urls import path
from pypdf import PdfReader

from screening.accounts import tokens
from screening.accounts.models import Role
from tests.factories.reports import catch_up
from tests.screening.access.world import NAME, fill, routes

PUBLIC = {
    "account_inactive",
    "account_login",
    "account_logout",
    "account_reset_password",
    "account_reset_password_done",
    "account_reset_password_from_key",
    "accounts:first_admin",
    "api:no_such_route",
    "healthz",
    "mfa_authenticate",
    "openid_connect_callback",
    "openid_connect_login",
    "operations:metrics",
    "set_language",
}
# Stated here as well as on the views, so that loosening one takes two decisions.
AT_MOST = {
    r"users/(?!.*tokens)|sites/|admin/|status/|models/|retention/|patients/.*/erase/": {Role.ADMIN},
    r"review/(slots|workstation)/|review/.*/correct/": {Role.OPHTHALMOLOGIST},
    r"audit/|autonomy/|letters/|research-export/|patients/(im|ex)port/": {
        Role.COORDINATOR,
        Role.ADMIN,
    },
    r"review/|statistics/|(api/v1/)?(referrals|results|fhir)/": set(Role) - {Role.UPLOADER},
}
FORM = "application/x-www-form-urlencoded"
METHODS = ("GET", "POST", "PATCH", "DELETE")
SITE_BOUND = [role for role in Role if role != Role.ADMIN]
ROUTES = list(routes())
GUARDED = [route for route in ROUTES if route.name not in PUBLIC]

urlpatterns = [path("forgotten/", lambda request: HttpResponse("secret"))]


def text_of(content):
    if content.startswith(b"%PDF"):
        return "\n".join(page.extract_text() for page in PdfReader(BytesIO(content)).pages)
    return content.decode(errors="replace")


class Visitor:
    """Uses a session for pages and a token for the API. Whatever it changes is undone."""

    def __init__(self, user=None):
        self.user, self.client, self.token = user, Client(raise_request_exception=False), {}
        if user:
            self.client.force_login(user)
            self.token = {"Authorization": f"Token {tokens.issue(user, 'walk')}"}
        self.cookies = self.client.cookies

    def open(self, method, url):
        headers = self.token if url.startswith("/api/v1/") else {}
        form = f"colleague={self.user.pk}" if self.user and url.endswith("/ask/") else ""
        self.client.cookies = deepcopy(self.cookies)
        with transaction.atomic():
            answer = self.client.generic(method, url, form, FORM, headers=headers)
            body = text_of(answer.getvalue())
            transaction.set_rollback(True)
        return answer.status_code, body, answer.get("Location", "")


@pytest.fixture(autouse=True)
def _one_morning(time_machine):
    time_machine.move_to(datetime(2031, 3, 12, 8, tzinfo=UTC), tick=False)


@pytest.fixture
def staff(make_user):
    return {role: make_user(role) for role in Role}


@pytest.fixture
def rows(site, staff):
    return fill(site, staff)


@pytest.fixture
def outsiders(make_user, other_site):
    return [Visitor(make_user(role, sites=[other_site])) for role in SITE_BOUND]


def methods(route):
    return METHODS if route.pattern.startswith("api/v1") else METHODS[:2]


def test_every_route_declares_a_policy_and_few_are_public():
    assert [route.pattern for route in ROUTES if route.policy is None] == []
    assert {route.name for route in ROUTES if route.policy.is_public} == PUBLIC


def test_a_route_without_a_policy_is_refused_even_to_an_admin(settings, client_for, admin):
    from screening.config.urls import urlpatterns as real

    settings.ROOT_URLCONF = type("Urls", (), {"urlpatterns": urlpatterns + real})
    assert client_for(admin).get("/forgotten/").status_code == 403


@pytest.mark.parametrize(("start", "roles"), AT_MOST.items(), ids=list(AT_MOST))
def test_the_weighty_routes_stay_with_their_roles(start, roles):
    policies = [route.policy for route in ROUTES if re.match(start, route.pattern)]
    assert policies
    assert all(policy.read | policy.write <= roles for policy in policies)


def test_nobody_gets_in_without_signing_in(rows):
    anybody = Visitor()
    for route in ROUTES:
        url = next(route.addresses(rows))
        for method in methods(route):
            status, body, location = anybody.open(method, url)
            assert NAME not in body, url
            if route in GUARDED:
                assert status == 401 or location.startswith("/accounts/login/"), (method, url)


def test_each_role_reaches_the_real_rows_of_its_routes_and_no_other_route(rows, staff):
    visitors, faults = [Visitor(user) for user in staff.values()], []
    unreached = {route.pattern for route in GUARDED if route.names_a_row}
    # Reads come first, since a file that a write deletes is not brought back.
    for method, route, visitor in product(METHODS, GUARDED, visitors):
        if method in methods(route):
            url = next(route.addresses(rows))
            status = visitor.open(method, url)[0]
            permitted = route.policy.permits(visitor.user, method)
            if status >= 500 or not (permitted or status == 403):
                faults.append(f"{method} {url} as {visitor.user.role}: {status}")
            if permitted and status not in (401, 403, 404, 405):
                unreached.discard(route.pattern)
    assert not faults, "\n".join(faults)
    assert not unreached, "These open for nobody, so that they refuse an outsider proves nothing."


def test_another_sites_rows_do_not_exist(rows, outsiders):
    faults = []
    for route in filter(lambda route: route.names_a_row, GUARDED):
        for url in route.addresses(rows):
            for visitor in outsiders:
                for method in methods(route):
                    if route.policy.permits(visitor.user, method):
                        status, body, _ = visitor.open(method, url)
                        if status not in (404, 405) or NAME in body:
                            faults.append(f"{method} {url} as {visitor.user.role}: {status}")
    assert not faults, "\n".join(faults)


def seen_by(visitors, queries):
    """Every page that names no row, without its one-time tokens.

    Each visitor opens the plain page. The last who may also tries each query, and each other list.
    """
    for route in GUARDED:
        permitted = [each for each in visitors if route.policy.permits(each.user, "GET")]
        if route.names_a_row or route.name in ("api:schema", "mfa_activate_totp") or not permitted:
            continue
        first, *others = route.addresses({})
        more = [*others, *(first + query for query in queries)]
        for visitor, url in [*product(permitted, [first]), *product(permitted[-1:], more)]:
            status, body, _ = visitor.open("GET", url)
            body = re.sub(r'(csrf[\w-]*" (?:value|content)=")\w+', r"\1", body)
            yield f"{url} as {visitor.user.role}", {status, *body.splitlines()}


def test_another_sites_work_changes_no_list_count_search_or_export(site, staff, outsiders):
    queries = [f"?q={NAME}&search={NAME}&patient_id={NAME}0", "?format=csv"]
    catch_up()
    before = dict(seen_by(outsiders, queries))
    fill(site, staff)
    changed = {page: lines ^ before[page] for page, lines in seen_by(outsiders, queries)}
    faults = [f"{page}: {lines}"[:500] for page, lines in changed.items() if lines]
    assert len(changed) > 200
    assert not faults, "\n".join(faults)


def test_filtering_by_another_sites_ids_finds_nobody(rows, staff, outsiders):
    def naming_them(visitor, *kinds):
        pages = seen_by([visitor], [f"?{kind}={rows[kind]}" for kind in kinds])
        return (page for page, lines in pages if NAME in str(lines))

    assert list(naming_them(outsiders[-1], "site", "patient")) == []
    assert any(naming_them(Visitor(staff[Role.COORDINATOR])))
