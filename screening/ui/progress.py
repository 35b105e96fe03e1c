"""Answers a long request line by line, so that `static/js/progress.js` can show how far it is."""

import json
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from django.http import StreamingHttpResponse


class Progress(NamedTuple):
    label: str
    done: int = 0
    total: int = 0


class Finished(NamedTuple):
    """The last event: a page to go to, or new content for the form."""

    url: str = ""
    html: str = ""


Events = Generator[Progress | Finished, None, None]


def progress_response(events: Events) -> StreamingHttpResponse:
    """If the browser goes away the generator is closed, which undoes any open transaction."""

    def lines() -> Iterator[str]:
        with closing(events):
            for event in events:
                yield json.dumps(event._asdict()) + "\n"

    headers = {"X-Accel-Buffering": "no"}
    return StreamingHttpResponse(lines(), content_type="application/x-ndjson", headers=headers)
