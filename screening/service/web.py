"""The web server."""

import signal
import socket
import sys
from typing import Any

import waitress
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from waitress.channel import HTTPChannel

from screening.service import spooling

THREADS = 8


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=1024)


def run(listener: socket.socket) -> None:
    """Serve until told to stop. Waitress then gives running requests a moment to finish."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    get_resolver().url_patterns  # noqa: B018 (imports the views, so that no visitor waits for it)
    server(get_wsgi_application(), listener).run()


def server(application: WSGIHandler, listener: socket.socket) -> Any:
    HTTPChannel.parser_class = spooling.Parser
    return waitress.create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        asyncore_use_poll=True,
        recv_bytes=256 * 1024,
        outbuf_overflow=32 * 2**20,  # more than ever waits to be sent, so pages need no disk
        ident="",
        max_request_body_size=settings.LARGEST_REQUEST,
        clear_untrusted_proxy_headers=not settings.ALLAUTH_TRUSTED_PROXY_COUNT,
    )
