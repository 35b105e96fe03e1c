"""Answers a long request line by line, so that `static/js/progress.js` can show how far it is."""

import json
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from django.contrib import messages
from django.contrib.messages.storage import default_storage
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse


class Progress(NamedTuple):
    label: str
    done: int = 0
    total: int = 0


class Finished(NamedTuple):
    """The last event: a page to go to, or new content for the form."""

    url: str = ""
    html: str = ""

    @classmethod
    def telling(cls, request: HttpRequest, text: str, url: str, failed: bool = False) -> "Finished":
        """Leave a message for the next page. The middleware that would store it has already run."""
        store = default_storage(request)
        store.add(messages.ERROR if failed else messages.SUCCESS, text)
        store.update(HttpResponse())
        request.session.save()
        return cls(url)


Events = Generator[Progress | Finished, None, None]


def progress_response(events: Events) -> StreamingHttpResponse:
    """If the browser goes away the generator is closed, which undoes any open transaction."""

    def lines() -> Iterator[str]:
        with closing(events):
            for event in events:
                yield json.dumps(event._asdict()) + "\n"

    headers = {"X-Accel-Buffering": "no"}
    return StreamingHttpResponse(lines(), content_type="application/x-ndjson", headers=headers)
