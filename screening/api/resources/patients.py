"""People on the register."""

from http import HTTPStatus
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from screening.accounts.access import EVERYONE, allow, signed_in_user
from screening.accounts.models import Site
from screening.api.base import Records, checked
from screening.api.errors import Conflict
from screening.api.listing import DayFilter, PersonFilter
from screening.patients import services
from screening.patients.forms import PatientForm
from screening.patients.models import Patient
from screening.review.blinding import can_grade


class SiteField(serializers.SlugRelatedField[Site]):
    def get_queryset(self) -> QuerySet[Site]:
        return Site.objects.visible_to(signed_in_user(self.context["request"]))

    def to_internal_value(self, data: Any) -> Site:
        return super().to_internal_value(serializers.SlugField().run_validation(data))


class PatientSerializer(serializers.ModelSerializer[Patient]):
    patient_id = serializers.CharField(source="identifier", max_length=64)
    site = SiteField(
        slug_field="code", required=False, help_text="A site's code. Default: the token's own."
    )
    due_on = serializers.SerializerMethodField()

    class Meta:
        model = Patient
        read_only_fields = ["status", "merged_into", "registered_on", "updated_at"]
        fields = [
            "id",
            "patient_id",
            *(name for name in PatientForm.Meta.fields if name != "identifier"),
            "due_on",
            *read_only_fields,
        ]

    def get_due_on(self, patient: Patient) -> str | None:
        """The next screen. Null for an ophthalmologist, to whom it could give a grade away."""
        hidden = can_grade(self.context["request"].user)
        return None if hidden or not patient.due_on else patient.due_on.isoformat()


class PatientFilters(django_filters.FilterSet):
    patient_id = PersonFilter("pk")
    q = django_filters.CharFilter(
        method="search", max_length=200, label="An ID, the start of names, or a date of birth."
    )
    date_of_birth = DayFilter()
    site = django_filters.CharFilter("site__code")
    changed_since = django_filters.IsoDateTimeFilter("updated_at", "gte")

    class Meta:
        model = Patient
        fields = ["status"]

    def search(self, people: Any, name: str, text: str) -> QuerySet[Patient]:
        return people.search(text)


@allow(*EVERYONE)
class Patients(mixins.RetrieveModelMixin, Records):
    """People on the register. `patient_id` is the ID that clinics use; `id` is Sightline's."""

    queryset = Patient.objects.none()
    serializer_class = PatientSerializer
    filterset_class = PatientFilters
    person, look = "pk", "patient.viewed"

    def get_queryset(self) -> QuerySet[Patient]:
        return Patient.objects.visible_to(self.user).select_related("site")

    @extend_schema(responses={201: PatientSerializer})
    def create(self, request: Request) -> Response:
        """Register a person. Namesakes are accepted; an ID that is taken is not."""
        fields = checked(PatientSerializer, request)
        if Patient.objects.identified_by(fields["identifier"]):
            raise Conflict({"patient_id": [_("Someone on the register already has this ID.")]})
        patient = services.add_patient(self.user, **fields)
        return Response(self.get_serializer(patient).data, HTTPStatus.CREATED)

    def partial_update(self, request: Request, pk: int) -> Response:
        """Change the fields that are given."""
        patient = self.get_object()
        if patient.merged_into_id:
            raise Conflict(_("This record was merged into another. Change that one."))
        fields = checked(PatientSerializer, request, partial=True)
        patient = services.update_patient(self.user, patient, **fields)
        return Response(self.get_serializer(patient).data)
