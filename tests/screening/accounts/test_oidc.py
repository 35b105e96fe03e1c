"""Sign-in against a mock OpenID Connect provider that the test starts on loopback."""

import base64
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse

from screening.accounts import services
from screening.accounts.models import Role, User
from screening.config.environment import identity_providers

KEY = jwt.Key.load(rsa.generate_private_key(65537, 2048), "RS256")
ANN = {"sub": "1", "email": "Ann@example.org", "email_verified": True}


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server.issuer
        if self.path == "/userinfo":
            return self.answer(self.server.claims)
        assert self.path == "/.well-known/openid-configuration"
        names = ("authorization", "token", "userinfo")
        endpoints = {f"{name}_endpoint": f"{issuer}/{name}" for name in names}
        named = self.server.token_only.get("iss", issuer)
        self.answer({"issuer": named, "jwks_uri": f"{issuer}/keys", **endpoints})

    def do_POST(self):
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        digest = hashlib.sha256(sent["code_verifier"].encode()).digest()
        proof = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        if (proof, sent["client_secret"]) != (self.server.challenge, "shared secret"):
            return self.answer({"error": "invalid_grant"}, 400)
        standard = {"iss": self.server.issuer, "aud": "sightline", "exp": time.time() + 60}
        claims = standard | {"nonce": self.server.nonce} | self.server.claims
        token = jwt.encode(claims | self.server.token_only, KEY, "RS256")
        self.answer({"access_token": "access", "token_type": "Bearer", "id_token": token})

    def answer(self, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def configure(settings):
    given = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"] | {"APPS": identity_providers()}
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": given}


@pytest.fixture
def provider(settings, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.issuer, server.token_only = f"http://127.0.0.1:{server.server_port}", {}
        monkeypatch.setenv("SIGHTLINE_OIDC_ISSUER", server.issuer)
        monkeypatch.setenv("SIGHTLINE_OIDC_NAME", "Hospital")
        monkeypatch.setenv("SIGHTLINE_OIDC_CLIENT_ID", "sightline")
        monkeypatch.setenv("SIGHTLINE_OIDC_CLIENT_SECRET", "shared secret")
        configure(settings)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def ann(make_user):
    return make_user(Role.COORDINATOR, "ann", email="ann@example.org")


@pytest.fixture
def arrive(client, provider, ann):
    """Go to the provider and come back as these claims. Returns who is then signed in."""

    def round_trip(claims, **returned):
        client.logout()
        sent = client.post(reverse("openid_connect_login", args=["organisation"]))
        asked = dict(parse_qsl(urlsplit(sent.url).query))
        provider.claims, provider.challenge = claims, asked["code_challenge"]
        provider.nonce = asked["nonce"]
        answer = {"code": "code", "state": asked["state"], **returned}
        assert client.get(asked["redirect_uri"], answer).status_code == 302
        page = client.get(reverse("accounts:profile"))
        return page.context["member"] if page.status_code == 200 else None

    return round_trip


def test_the_address_matches_once_and_the_providers_id_after_that(arrive, ann, client):
    assert "Sign in with Hospital" in client.get(reverse("account_login")).text
    assert arrive(ANN) == ann
    assert arrive(ANN | {"email": "married@example.org"}) == ann
    assert arrive(ANN | {"sub": "the next holder of the address"}) is None


@pytest.mark.parametrize(
    "change",
    [
        {"email": "stranger@example.org"},
        {"email_verified": False},
        {"email": ""},
        {"aud": "another application"},
        {"iss": "another provider"},
        {"exp": 1},
        {"nonce": "of another sign-in"},
        {"nonce": None},
    ],
    ids=str,
)
def test_nobody_else_comes_in(arrive, change, uploader):
    assert arrive(ANN | change) is None
    assert User.objects.count() == 2


@pytest.mark.parametrize("claim", ["sub", "iss"])
def test_a_token_about_someone_else_or_from_another_issuer_is_refused(arrive, provider, claim):
    provider.token_only = {claim: "another"}
    assert arrive(ANN) is None


def test_an_issuer_on_the_network_needs_tls(monkeypatch):
    monkeypatch.setenv("SIGHTLINE_OIDC_ISSUER", "http://login.example.org")
    with pytest.raises(ImproperlyConfigured, match="https://"):
        identity_providers()


def test_an_answer_to_a_sign_in_that_was_never_started_is_refused(arrive):
    assert arrive(ANN, state="made up") is None


def test_a_disabled_user_stays_out(arrive, ann, admin):
    arrive(ANN)
    services.disable_user(ann, by=admin)
    assert arrive(ANN) is None


def test_a_trusted_domain_needs_no_verified_claim(arrive, ann, settings, monkeypatch):
    monkeypatch.setenv("SIGHTLINE_OIDC_TRUSTED_DOMAINS", "example.org")
    configure(settings)
    assert arrive({"sub": "1", "email": "ann@example.org"}) == ann


def test_a_provider_that_is_down_gets_a_message(provider, client, db):
    provider.shutdown()
    provider.server_close()
    page = client.post(reverse("openid_connect_login", args=["organisation"]), follow=True)
    assert "did not work" in page.text
