"""Lets a page warn before its session ends. Asking counts as activity, unless in the background."""

from django.http import JsonResponse

from screening.accounts.access import EVERYONE, SignedInRequest, allow
from screening.accounts.middleware import seconds_left


@allow(*EVERYONE)
def session(request: SignedInRequest) -> JsonResponse:
    return JsonResponse({"seconds_left": seconds_left(request)})
