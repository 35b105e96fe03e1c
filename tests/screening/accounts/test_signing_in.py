import re
from datetime import timedelta

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.urls import reverse
from django.utils import timezone

from screening.accounts import first_admin, services
from screening.accounts.models import Role, User
from screening.audit.models import Entry
from tests.conftest import PASSWORD

NEW = "another long passphrase"
PROFILE = "/account/"


def sign_in(client, name, password=PASSWORD):
    return client.post(reverse("account_login"), {"login": name, "password": password})


def is_signed_in(client, **headers):
    return client.get(PROFILE, headers=headers).status_code == 200


def actions():
    return list(Entry.objects.order_by("pk").values_list("action", flat=True))


def choose_password(client, link, password=NEW):
    page = client.get(link, follow=True)
    return client.post(page.request["PATH_INFO"], {"password1": password, "password2": password})


def code(secret):
    return format_hotp_value(hotp_value(secret, int(timezone.now().timestamp()) // 30))


def turn_on_second_factor(client):
    secret = client.get(reverse("mfa_activate_totp")).context["form"].secret
    page = client.post(reverse("mfa_activate_totp"), {"code": code(secret)}, follow=True)
    return secret, page.context["unused_codes"]


def test_sign_in_ignores_letter_case_and_is_audited(client, uploader):
    sign_in(client, " Uploader ")
    assert is_signed_in(client)
    client.post(reverse("account_logout"))
    assert not is_signed_in(client)
    assert actions()[-2:] == ["user.signed_in", "user.signed_out"]


def test_five_wrong_passwords_pause_that_account_alone(client, uploader, admin, time_machine):
    for _ in range(5):
        sign_in(client, "uploader", "wrong")
    assert "Too many failed" in sign_in(client, "uploader").text
    assert not is_signed_in(client)
    assert actions().count("user.sign_in_failed") == 5
    sign_in(client, "admin")
    assert is_signed_in(client)
    client.logout()
    time_machine.move_to(timezone.now() + timedelta(minutes=6))
    sign_in(client, "uploader")
    assert is_signed_in(client)


def test_a_password_typed_as_the_username_is_not_kept(client, db):
    sign_in(client, "my secret words", "x")
    assert "secret" not in str(list(Entry.objects.values()))


def test_sign_in_does_not_lead_to_another_host(client, uploader):
    data = {"login": "uploader", "password": PASSWORD, "next": "https://elsewhere.example/"}
    assert client.post(reverse("account_login"), data).url == "/"


def test_an_idle_session_ends_and_polling_does_not_keep_it(client_for, uploader, time_machine):
    time_machine.move_to(timezone.now())
    working, polling = client_for(uploader), client_for(uploader)
    time_machine.shift(timedelta(minutes=20))
    assert is_signed_in(working)
    assert is_signed_in(polling, x_background="1")
    time_machine.shift(timedelta(minutes=20))
    assert is_signed_in(working)
    assert not is_signed_in(polling, x_background="1")


def test_a_busy_session_ends_after_twelve_hours(client_for, uploader, time_machine):
    time_machine.move_to(timezone.now())
    client, answers = client_for(uploader), []
    for _ in range(29):
        time_machine.shift(timedelta(minutes=25))
        answers.append(is_signed_in(client))
    assert answers == [True] * 28 + [False]


def test_a_form_sent_after_the_session_ended_returns_to_its_page(client, db):
    answer = client.post("/users/1/disable/", headers={"Referer": "http://testserver/users/1/"})
    assert answer.url == "/accounts/login/?next=/users/1/"


def test_the_first_admin_link_works_once(client, db):
    link = first_admin.link()
    form = {"username": "Ada", "password1": NEW, "password2": NEW}
    assert client.get(link[:-3] + "xx/").status_code == 410
    assert "too short" in client.post(link, form | {"password1": "a", "password2": "a"}).text
    client.post(link, form)
    assert is_signed_in(client)
    assert client.post(link, form | {"username": "eve"}).status_code == 410
    assert list(User.objects.values_list("username", "role")) == [("ada", Role.ADMIN)]


def test_links_lapse_after_a_day(client, uploader, time_machine):
    welcome, password = first_admin.link(), services.password_link(uploader, by=None)
    time_machine.move_to(timezone.now() + timedelta(hours=25))
    assert client.get(welcome).status_code == 410
    assert "more than a day old" in client.get(password, follow=True).text


def test_a_password_link_works_once_and_ends_sessions(client, client_for, uploader):
    elsewhere = client_for(uploader)
    link = services.password_link(uploader, by=None)
    assert "too common" in choose_password(client, link, "password1234").text
    assert "easy to guess" in choose_password(client, link, "Sightline2027!").text
    assert choose_password(client, link).url == reverse("account_login")
    assert not is_signed_in(elsewhere)
    assert "has been used" in client.get(link, follow=True).text
    sign_in(client, "uploader", NEW)
    assert is_signed_in(client)


def test_reset_by_mail_tells_nobody_who_has_an_account(client, make_user, settings, mailoutbox):
    settings.MAIL_CONFIGURED = True
    make_user(Role.UPLOADER, "ann", email="ann@example.org")
    url = reverse("account_reset_password")
    answers = [
        client.post(url, {"email": email}, headers={"Host": "localhost:1"})
        for email in ("nobody@example.org", "Ann@example.org")
    ]
    assert answers[0].url == answers[1].url
    [mail] = mailoutbox
    choose_password(client, re.search(rf"{settings.BASE_URL}(\S+)", mail.body)[1])
    sign_in(client, "ann", NEW)
    assert is_signed_in(client)


def test_changing_a_password_needs_the_old_one(client_for, uploader):
    here, elsewhere = client_for(uploader), client_for(uploader)
    url, form = reverse("account_change_password"), {"password1": NEW, "password2": NEW}
    here.post(url, form | {"oldpassword": "wrong"})
    assert is_signed_in(elsewhere)
    here.post(url, form | {"oldpassword": PASSWORD})
    assert (is_signed_in(here), is_signed_in(elsewhere)) == (True, False)
    assert "user.password_changed" in actions()


@pytest.mark.parametrize("kind", ["app", "recovery"])
def test_a_second_factor_is_asked_for_and_each_code_works_once(
    client, uploader, kind, time_machine
):
    time_machine.move_to(timezone.now(), tick=False)
    sign_in(client, "uploader")
    secret, recovery_codes = turn_on_second_factor(client)
    assert secret not in str(list(Authenticator.objects.values()))
    time_machine.shift(timedelta(minutes=2))
    right = code(secret) if kind == "app" else recovery_codes[0]
    for given, opens in [("12345", False), (right, True), (right, False)]:
        client.logout()
        assert sign_in(client, "uploader").url == reverse("mfa_authenticate")
        assert not is_signed_in(client)
        client.post(reverse("mfa_authenticate"), {"code": given})
        assert is_signed_in(client) == opens


def test_a_required_second_factor_comes_before_any_page(client, uploader, settings):
    settings.REQUIRE_SECOND_FACTOR = True
    sign_in(client, "uploader")
    assert client.get(PROFILE).url == reverse("mfa_activate_totp")
    turn_on_second_factor(client)
    assert is_signed_in(client)


def test_a_password_link_does_not_skip_the_second_factor(client, uploader):
    sign_in(client, "uploader")
    turn_on_second_factor(client)
    client.logout()
    uploader.refresh_from_db()
    choose_password(client, services.password_link(uploader, by=None))
    assert sign_in(client, "uploader", NEW).url == reverse("mfa_authenticate")


def test_the_language_switch_is_remembered(client, db):
    client.post(reverse("set_language"), {"language": "es"})
    page = client.get(reverse("account_login")).text
    assert '<html lang="es">' in page
    assert "Iniciar sesión" in page
    assert "la hizo un modelo" in page
