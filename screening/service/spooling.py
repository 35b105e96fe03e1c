"""Waitress spools a large request to disk, and would hang up unheard if the disk were full."""

from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from typing import Any

from django.http import HttpRequest, HttpResponse
from waitress.buffers import OverflowableBuffer
from waitress.parser import HTTPRequestParser


class Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Spool(self.adj.inbuf_overflow)


class _Lost(BytesIO):
    """Stands in for a body that could not be kept."""

    error: OSError


class _Spool(OverflowableBuffer):
    """After a failure it discards the rest, since a sender listens only once it has finished."""

    lost: _Lost | None = None

    def append(self, s: bytes) -> None:
        if self.lost is not None:
            return
        try:
            super().append(s)
        except OSError as error:
            self.lost = _Lost()
            self.lost.error = error
            with suppress(OSError):  # Closing tries once more to write.
                self.close()

    def getfile(self) -> Any:
        return super().getfile() if self.lost is None else self.lost


def middleware(
    respond: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Raises the spool's error where the error page can explain it."""

    def checked(request: HttpRequest) -> HttpResponse:
        if isinstance(body := request.META.get("wsgi.input"), _Lost):
            raise body.error
        return respond(request)

    return checked
