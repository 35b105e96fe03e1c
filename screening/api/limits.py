"""How often a token may call, and how deep its JSON may go."""

from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.cache import caches
from django.utils.translation import gettext as _
from rest_framework import exceptions, parsers, throttling

from screening.accounts.access import READING_METHODS

if TYPE_CHECKING:
    from rest_framework.request import Request
    from rest_framework.views import APIView


class TokenThrottle(throttling.SimpleRateThrottle):
    """Counted in each web process's memory, so that a read never becomes a database write."""

    cache = caches["local"]
    rate = "1/min"

    def allow_request(self, request: "Request", view: "APIView") -> bool:
        reading = request.method in READING_METHODS
        self.scope = "reads" if reading else "writes"
        self.num_requests = (
            settings.API_READS_PER_MINUTE if reading else settings.API_WRITES_PER_MINUTE
        )
        return super().allow_request(request, view)

    def get_cache_key(self, request: "Request", view: "APIView") -> str:
        return f"api-{self.scope}-{getattr(request.auth, 'pk', '')}"


class ShallowJSONParser(parsers.JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().parse(*args, **kwargs)
        except RecursionError:
            raise exceptions.ParseError(_("The JSON is nested too deeply.")) from None
