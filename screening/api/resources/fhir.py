"""Results as FHIR R4, read-only."""

from datetime import datetime
from typing import Any

import django_filters
from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import renderers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from screening.accounts.access import allow
from screening.api.base import CLINICAL, Records
from screening.api.listing import Pages, PersonFilter
from screening.api.resources.results import visible_results
from screening.audit.log import record_look
from screening.followup.models import Outcome
from screening.integrations import results
from screening.integrations.fhir import bundles, resources
from screening.patients.models import Patient

_ISSUES = {401: "login", 403: "forbidden", 404: "not-found", 429: "throttled"}
_SEARCH = {"patient": "reference", "subject": "reference", "_lastUpdated": "date"}


class FhirRenderer(renderers.JSONRenderer):
    media_type = "application/fhir+json"


class FhirPages(Pages):
    page_size_query_param = "_count"


class IdentifierFilter(PersonFilter):
    """A FHIR token: `value` or `system|value`. An ID of another system matches nobody."""

    def filter(self, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        system, bar, identifier = value.partition("|")
        if bar and (not identifier or system != settings.FHIR_ID_SYSTEM):
            return rows.none()
        return super().filter(rows, identifier or value)


class ReferenceField(forms.IntegerField):
    def to_python(self, value: Any) -> int | None:
        return super().to_python(value and value.removeprefix("Patient/"))


class ReferenceFilter(django_filters.CharFilter):
    field_class = ReferenceField


class SinceField(forms.DateTimeField):
    def to_python(self, value: Any) -> datetime | None:
        if value and not value.startswith(("ge", "gt")):
            raise forms.ValidationError(_("Start with ge or gt, as in ge2030-01-31T09:00:00Z."))
        return super().to_python(value and value[2:])


class SinceFilter(django_filters.CharFilter):
    field_class = SinceField

    def filter(self, rows: QuerySet[Outcome], value: datetime | None) -> QuerySet[Outcome]:
        return results.changed_since(rows, value) if value else rows


def _always_so(*values: str) -> django_filters.Filter:
    """A parameter that clients send to ask for what they get anyway."""
    choices = [(value, value) for value in values]
    return django_filters.ChoiceFilter(choices=choices, method=lambda rows, *_: rows)


# FHIR's parameter names are not Python's, so the class cannot be written out.
ReportFilters = type(
    "ReportFilters",
    (django_filters.FilterSet,),
    {
        "patient": ReferenceFilter("patient__pk", label="The `id` of a Patient."),
        "subject": ReferenceFilter("patient__pk", label="The same as `patient`."),
        "_format": _always_so("json", "application/json", FhirRenderer.media_type),
        "_include": _always_so("DiagnosticReport:result"),
        "patient.identifier": IdentifierFilter("patient"),
        "_lastUpdated": SinceFilter(label="`ge` and a time."),
    },
)


@extend_schema(responses=OpenApiTypes.OBJECT, tags=["fhir"])
@allow(*CLINICAL)
class Fhir(Records):
    queryset = Outcome.objects.none()
    renderer_classes = [FhirRenderer, renderers.JSONRenderer]
    pagination_class = FhirPages
    filterset_class = ReportFilters
    look = "result.viewed"

    def get_queryset(self) -> QuerySet[Outcome]:
        return results.with_findings(results.latest(visible_results(self.user)))

    @extend_schema(operation_id="fhir_search_reports", filters=True)
    def search(self, request: Request) -> Response:
        """A page of DiagnosticReports, with their Observations included."""
        outcomes = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        pages: Any = self.paginator
        links = {"self": request.build_absolute_uri(), "next": pages.get_next_link()}
        found = [results.Result(outcome) for outcome in outcomes]
        return Response(bundles.search_set(found, request.build_absolute_uri("./"), links))

    @extend_schema(operation_id="fhir_read_report")
    def report(self, request: Request, key: str) -> Response:
        """One DiagnosticReport. Its id stays the same when it is amended."""
        return Response(resources.Report(self._result(key)).diagnostic_report())

    @extend_schema(operation_id="fhir_read_observation")
    def observation(self, request: Request, key: str) -> Response:
        """The result of one eye."""
        observations = resources.Report(self._result(key.rpartition("-")[0])).observations()
        for observation in observations:
            if observation["id"] == key:
                return Response(observation)
        raise Http404

    @extend_schema(operation_id="fhir_read_patient")
    def patient(self, request: Request, pk: int) -> Response:
        """The subject of a report."""
        patient = get_object_or_404(Patient.objects.visible_to(self.user), pk=pk)
        record_look(self.user, "patient.viewed", patient=patient)
        return Response(resources.patient(patient))

    @extend_schema(operation_id="fhir_capabilities")
    def capabilities(self, request: Request) -> Response:
        """The CapabilityStatement."""
        read, search = {"code": "read"}, {"code": "search-type"}
        reports = {
            "type": "DiagnosticReport",
            "interaction": [read, search],
            "searchParam": [{"name": name, "type": kind} for name, kind in _SEARCH.items()],
        }
        others = [{"type": kind, "interaction": [read]} for kind in ("Observation", "Patient")]
        return Response(
            {
                "resourceType": "CapabilityStatement",
                "status": "active",
                "date": timezone.localdate().isoformat(),
                "kind": "instance",
                "implementation": {"description": f"Sightline: {settings.PROGRAMME_NAME}"},
                "fhirVersion": "4.0.1",
                "format": ["json"],
                "rest": [{"mode": "server", "resource": [reports, *others]}],
            }
        )

    def handle_exception(self, error: Exception) -> Response:
        response = super().handle_exception(error)
        issues = [
            {
                "severity": "error",
                "code": _ISSUES.get(response.status_code, "invalid"),
                "diagnostics": cause if name == "detail" else f"{name}: {' '.join(cause)}",
            }
            for name, cause in response.data.items()
        ]
        response.data = {"resourceType": "OperationOutcome", "issue": issues}
        return response

    def _result(self, key: str) -> results.Result:
        outcome = results.having_key(self.get_queryset(), key).first()
        if outcome is None:
            raise Http404
        self.note_look([outcome])
        return results.Result(outcome)
