"""Sends each role to its own first page."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect

from screening.accounts.access import EVERYONE, SignedInRequest, allow


@allow(*EVERYONE)
def home(request: SignedInRequest) -> HttpResponse:
    return redirect(settings.HOMES[request.user.role])
