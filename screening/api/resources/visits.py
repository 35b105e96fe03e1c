"""Attendances at the camera."""

from http import HTTPStatus
from typing import Any

import django_filters
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from screening.accounts.access import EVERYONE, allow
from screening.api.base import Records, checked
from screening.api.listing import DayFilter, PersonFilter
from screening.imaging.models import Photograph
from screening.patients import services
from screening.patients.forms import VisitForm
from screening.patients.models import Patient, Visit


class VisitSerializer(serializers.ModelSerializer[Visit]):
    patient_id = serializers.CharField(source="patient.identifier", read_only=True)
    site = serializers.CharField(source="site.code", read_only=True)
    images: Any = serializers.PrimaryKeyRelatedField(
        source="photographs", many=True, read_only=True
    )

    class Meta:
        model = Visit
        read_only_fields = ["date"]
        fields = ["id", "patient_id", "site", "date", *VisitForm.Meta.fields, "images"]


class NewVisitSerializer(serializers.ModelSerializer[Visit]):
    patient_id = serializers.CharField(max_length=64)

    class Meta:
        model = Visit
        fields = ["patient_id", *VisitForm.Meta.fields]


class VisitFilters(django_filters.FilterSet):
    patient_id = PersonFilter("patient")
    site = django_filters.CharFilter("site__code")
    date_from = DayFilter("date", "gte")
    date_to = DayFilter("date", "lte")


@allow(*EVERYONE)
class Visits(mixins.RetrieveModelMixin, Records):
    """One person's attendance on one day, with what the photographer recorded."""

    queryset = Visit.objects.none()
    serializer_class = VisitSerializer
    filterset_class = VisitFilters
    look = "visit.viewed"

    def get_queryset(self) -> QuerySet[Visit]:
        images = Prefetch("photographs", Photograph.objects.current().only("visit").order_by("pk"))
        visits = Visit.objects.visible_to(self.user).select_related("patient", "site")
        return visits.prefetch_related(images)

    @extend_schema(request=NewVisitSerializer, responses={201: VisitSerializer})
    def create(self, request: Request) -> Response:
        """Open today's visit, or join it if it is open, and record the fields that are given."""
        fields = checked(NewVisitSerializer, request)
        patient = Patient.objects.visible_to(self.user).identified_by(fields.pop("patient_id"))
        if patient is None:
            raise exceptions.NotFound({"patient_id": [_("Nobody at your sites has this ID.")]})
        with transaction.atomic():
            visit = services.open_visit(self.user, patient)
            return self._record(visit, fields, HTTPStatus.CREATED)

    def partial_update(self, request: Request, pk: int) -> Response:
        """Change the fields that are given. A change that a grader must see reopens the visit."""
        return self._record(self.get_object(), checked(VisitSerializer, request, partial=True))

    def _record(self, visit: Visit, fields: Any, status: int = HTTPStatus.OK) -> Response:
        services.update_visit(self.user, visit, **fields)
        return Response(self.get_serializer(self.get_queryset().get(pk=visit.pk)).data, status)
