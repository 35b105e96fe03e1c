"""The API's own description: as a file for programs, and as a page for people."""

from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from screening.accounts.access import EVERYONE, SignedInRequest, allow
from screening.api.schema import description


@allow(*EVERYONE)
class Description(APIView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        return Response(description())


@allow(*EVERYONE)
def page(request: SignedInRequest) -> HttpResponse:
    return render(request, "api/reference.html", {"description": description()})
