"""Talks to the record system's FHIR server."""

import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.utils.translation import gettext as _

from screening.followup.retrying import PermanentFailure
from screening.integrations.fhir.codes import Json
from screening.integrations.running import Trouble
from screening.processing.upload import printable

TIMEOUT = 20
_FHIR_JSON = "application/fhir+json"
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_MAY_PASS = (
    HTTPStatus.UNAUTHORIZED,
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.CONFLICT,
    HTTPStatus.TOO_MANY_REQUESTS,
)


class NotDelivered(Exception):
    """Worth trying again. The message is for the Connections page."""


def check_settings() -> None:
    urls = {"SIGHTLINE_FHIR_URL": settings.FHIR_URL}
    if settings.FHIR_TOKEN_URL:
        urls["SIGHTLINE_FHIR_TOKEN_URL"] = settings.FHIR_TOKEN_URL
    for name, url in urls.items():
        parts = urlsplit(url)
        private = parts.scheme == "https" or (
            parts.scheme == "http" and parts.hostname in _LOOPBACK
        )
        if not (private and parts.hostname):
            raise Trouble(_("%(name)s must start with https://.") % {"name": name})
    if not settings.FHIR_ID_SYSTEM:
        raise Trouble(
            _("Set SIGHTLINE_FHIR_ID_SYSTEM to the server's name for the register's patient IDs.")
        )


def shown_address() -> str:
    """The server's address without any password in it."""
    parts = urlsplit(settings.FHIR_URL)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


class Server:
    def __init__(self) -> None:
        self._session = requests.Session()
        self._token, self._token_lapses_at = "", 0.0

    def transact(self, bundle: Json) -> None:
        """Returns only if the server says that it kept every entry."""
        headers = {"Content-Type": _FHIR_JSON, "Accept": _FHIR_JSON, **self._authorisation()}
        response = self._post(settings.FHIR_URL, json=bundle, headers=headers)
        status = response.status_code
        if status == HTTPStatus.UNAUTHORIZED:
            self._token_lapses_at = 0
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            passing = status in _MAY_PASS or status >= HTTPStatus.INTERNAL_SERVER_ERROR
            raise (NotDelivered if passing else PermanentFailure)(_explained(response))
        if _kept(response) != len(bundle["entry"]):
            raise NotDelivered(_("The server answered, but did not confirm the result."))

    def _authorisation(self) -> dict[str, str]:
        if settings.FHIR_TOKEN_URL and time.monotonic() >= self._token_lapses_at:
            self._sign_in()
        token = self._token or settings.FHIR_TOKEN
        return {"Authorization": f"Bearer {token}"} if token else {}

    def _sign_in(self) -> None:
        """OAuth 2 client credentials."""
        response = self._post(
            settings.FHIR_TOKEN_URL,
            data={"grant_type": "client_credentials", "scope": settings.FHIR_SCOPE or None},
            auth=(settings.FHIR_CLIENT_ID, settings.FHIR_CLIENT_SECRET),
        )
        try:
            grant = response.json()
            self._token, lasts = grant["access_token"], float(grant.get("expires_in", 60))
        except (ValueError, LookupError, TypeError):
            cause = _("The token server gave no token (status %(status)s).")
            raise NotDelivered(cause % {"status": response.status_code}) from None
        self._token_lapses_at = time.monotonic() + lasts - TIMEOUT

    def _post(self, url: str, **request: Any) -> requests.Response:
        """A redirect is never followed: results go only where the settings say."""
        try:
            return self._session.post(url, timeout=TIMEOUT, allow_redirects=False, **request)
        except requests.exceptions.SSLError:
            raise NotDelivered(_("The server's certificate is not trusted.")) from None
        except requests.RequestException:
            raise NotDelivered(_("The server could not be reached, or did not answer.")) from None


def _kept(response: requests.Response) -> int:
    with suppress(ValueError, LookupError, TypeError):
        entries = response.json()["entry"]
        return sum(str(entry["response"]["status"]).startswith("2") for entry in entries)
    return 0


def _explained(response: requests.Response) -> str:
    said = ""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        issue = response.json()["issue"][0]
        said = str(issue.get("diagnostics") or issue["details"]["text"])
    answered = _("The server answered %(status)s.") % {"status": response.status_code}
    return printable(f"{answered} {said}").strip()
