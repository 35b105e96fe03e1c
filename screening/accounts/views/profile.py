from django.http import HttpResponse
from django.shortcuts import render

from screening.accounts.access import EVERYONE, SignedInRequest, allow


@allow(*EVERYONE)
def profile(request: SignedInRequest) -> HttpResponse:
    return render(request, "base.html")
