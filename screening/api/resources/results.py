"""Final results."""

from datetime import datetime
from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework import mixins, serializers

from screening.accounts.access import allow
from screening.accounts.models import User
from screening.api.base import CLINICAL, Records
from screening.api.listing import IdFilter, PersonFilter
from screening.followup.models import Outcome
from screening.integrations import results
from screening.integrations.results import Result, ResultStatus
from screening.patients.models import Eye
from screening.protocols.findings import Disease, Sign, View
from screening.protocols.outcomes import Action
from screening.review.blinding import without_blind


def _one_of(values: Any, **options: Any) -> serializers.ChoiceField:
    return serializers.ChoiceField([str(value) for value in values], **options)


class EyeSerializer(serializers.Serializer[Any]):
    eye = _one_of(Eye)
    view = _one_of(View)
    icdr = serializers.IntegerField(allow_null=True, help_text="Null if it cannot be graded.")
    oedema = serializers.BooleanField(allow_null=True, help_text="Exudates in the macula.")
    nhs = serializers.CharField(help_text="Such as R1M0P0, or U.")
    signs = serializers.ListField(child=_one_of(Sign))
    diseases = serializers.ListField(child=_one_of(Disease))


class ResultSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="outcome.pk")
    status = _one_of(ResultStatus, help_text="Only a final or amended result carries findings.")
    patient_id = serializers.CharField(source="patient.identifier")
    visit = serializers.IntegerField(source="outcome.visit_id")
    seen_on = serializers.DateField(source="outcome.seen_on")
    source: Any = _one_of(results.SOURCES, source="outcome.source")
    changed_at = serializers.DateTimeField()
    amends = serializers.IntegerField(source="outcome.amends_id", allow_null=True)
    action = _one_of(Action, source="standing.action", allow_null=True)
    due_on = serializers.DateField(source="standing.due_on", allow_null=True)
    eyes = EyeSerializer(many=True)

    def to_representation(self, outcome: Outcome) -> dict[str, Any]:
        return super().to_representation(Result(outcome))


class ResultFilters(django_filters.FilterSet):
    patient_id = PersonFilter("patient")
    visit = IdFilter("visit__pk")
    site = django_filters.CharFilter("patient__site__code")
    changed_since = django_filters.IsoDateTimeFilter(
        method="changed", label="Decided, amended or withdrawn at or after this time."
    )

    def changed(self, rows: QuerySet[Outcome], name: str, since: datetime) -> QuerySet[Outcome]:
        return results.changed_since(rows, since)


def visible_results(user: User) -> QuerySet[Outcome]:
    return without_blind(results.every().visible_to(user), user, "visit")


@allow(*CLINICAL)
class Results(mixins.RetrieveModelMixin, Records):
    """What was decided from a visit's photographs or at the slit lamp.

    A correction is a new result that `amends` the old one, which then leaves the list.
    """

    queryset = Outcome.objects.none()
    serializer_class = ResultSerializer
    filterset_class = ResultFilters
    look = "result.viewed"

    def get_queryset(self) -> QuerySet[Outcome]:
        rows = visible_results(self.user)
        return results.with_findings(rows if self.detail else results.latest(rows))
