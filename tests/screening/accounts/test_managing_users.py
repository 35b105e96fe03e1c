from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from screening.accounts import tokens
from screening.accounts.models import Role, Site, User
from screening.audit.models import Entry
from tests.conftest import PASSWORD


@pytest.fixture
def desk(client, admin):
    """An admin who has just typed their password."""
    client.post(reverse("account_login"), {"login": "admin", "password": PASSWORD})
    return client


def act(client, user, action):
    return client.post(reverse("accounts:act_on_user", args=[user.pk, action]), follow=True)


def test_an_added_user_gets_a_link_and_no_password(desk, other_site, settings):
    form = {"username": "Maya", "role": "coordinator", "sites": [other_site.pk]}
    link = desk.post(reverse("accounts:add_user"), form).context["secret"]
    maya = User.objects.get(username="maya")
    assert (maya.site_ids, maya.has_usable_password()) == ([other_site.pk], False)
    assert "maya" in Client().get(link.removeprefix(settings.BASE_URL), follow=True).text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"username": "ADMIN"}, "already exists"),
        ({"email": "Taken@example.org"}, "Another user has this email"),
        ({"sites": []}, "Choose at least one site"),
    ],
)
def test_a_bad_user_is_refused_with_the_cause(desk, site, make_user, change, message):
    make_user(Role.UPLOADER, email="taken@example.org")
    form = {"username": "new", "role": "uploader", "sites": [site.pk]} | change
    assert message in desk.post(reverse("accounts:add_user"), form).text
    assert User.objects.count() == 2


def test_a_change_of_role_applies_to_open_sessions(desk, client_for, make_user, site):
    deputy = make_user(Role.ADMIN)
    session = client_for(deputy)
    assert session.get(reverse("accounts:users")).status_code == 200
    desk.post(reverse("accounts:user", args=[deputy.pk]), {"role": "uploader", "sites": [site.pk]})
    assert session.get(reverse("accounts:users")).status_code == 403
    assert Entry.objects.get(action="user.changed").detail["role"] == "uploader"


def test_disabling_ends_sessions_and_tokens_for_good(desk, client_for, uploader):
    session, secret = client_for(uploader), tokens.issue(uploader, "van")
    act(desk, uploader, "disable")
    assert tokens.find(secret) is None
    refused = Client().post(reverse("account_login"), {"login": "uploader", "password": PASSWORD})
    assert refused.url == reverse("account_inactive")
    act(desk, uploader, "enable")
    assert session.get(reverse("accounts:profile")).status_code == 302
    assert tokens.find(secret) is None


def test_the_last_admin_stays(desk, admin, site):
    assert "needs an admin" in act(desk, admin, "disable").text
    form = {"role": "uploader", "sites": [site.pk]}
    assert "needs an admin" in desk.post(reverse("accounts:user", args=[admin.pk]), form).text
    admin.refresh_from_db()
    assert (admin.is_active, admin.role) == (True, Role.ADMIN)


def test_a_token_is_shown_once_and_can_be_revoked(desk, uploader):
    url = reverse("accounts:issue_token", args=[uploader.pk])
    secret = desk.post(url, {"name": "van"}).context["secret"]
    token = tokens.find(secret)
    assert token.user == uploader
    assert secret not in desk.get(reverse("accounts:user", args=[uploader.pk])).text
    desk.post(reverse("accounts:revoke_token", args=[token.pk]))
    assert tokens.find(secret) is None


def test_a_token_or_password_link_needs_a_recent_password(desk, admin, time_machine):
    time_machine.move_to(timezone.now() + timedelta(minutes=16))
    for name in ("accounts:user", "accounts:issue_token", "accounts:password_link"):
        answer = desk.post(reverse(name, args=[admin.pk]), {"name": "x"})
        assert answer.url.startswith(reverse("account_reauthenticate"))
    assert "/password/set/" in desk.post(answer.url, {"password": PASSWORD}).text


def test_nobody_but_an_admin_touches_another_users_tokens(client, uploader, admin):
    client.post(reverse("account_login"), {"login": "uploader", "password": PASSWORD})
    token = tokens.find(tokens.issue(admin, "theirs"))
    for name, pk in [("accounts:issue_token", admin.pk), ("accounts:revoke_token", token.pk)]:
        assert client.post(reverse(name, args=[pk]), {"name": "x"}).status_code == 404


def test_signing_out_elsewhere_keeps_this_session(client_for, uploader):
    here, elsewhere = client_for(uploader), client_for(uploader)
    here.post(reverse("accounts:sign_out_elsewhere"))
    assert [c.get(reverse("accounts:profile")).status_code for c in (here, elsewhere)] == [200, 302]


def test_site_codes_differ_by_more_than_case(desk):
    desk.post(reverse("accounts:add_site"), {"name": "North", "code": "North"})
    again = desk.post(reverse("accounts:add_site"), {"name": "N2", "code": "NORTH"})
    assert "already exists" in again.text
    assert Site.objects.get(name="North").code == "north"


def test_a_new_admin_is_led_through_every_step(desk, settings):
    assert "Set up the programme" in desk.get("/", follow=True).text
    pages = [reverse(step.url_name) for step in settings.SETUP_STEPS]
    for number, following in enumerate([*pages[1:], reverse("administration:home")], start=1):
        assert f"step {number} of {len(pages)}" in desk.get(pages[number - 1]).text
        assert desk.post(reverse("administration:finish_step", args=[number])).url == following
    home = desk.get("/", follow=True).text
    assert "Set up the programme" not in home
    assert "Who can sign in" in home
    assert "no recent, sound backup" in home
    assert "step 1 of" not in desk.get(pages[0]).text
