"""Referrals, and the hospital's news of them."""

from datetime import datetime
from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from screening.accounts.access import allow
from screening.api.base import CLINICAL, Records, checked
from screening.api.listing import IdFilter, PersonFilter, YesNoFilter
from screening.followup.models import Referral, ReferralState, ReferralStep
from screening.followup.pathway import referrals
from screening.protocols.outcomes import Action
from screening.review.blinding import without_blind


class StepSerializer(serializers.ModelSerializer[ReferralStep]):
    class Meta:
        model = ReferralStep
        fields = ["state", "on", "note", "recorded_at"]


class ReferralSerializer(serializers.ModelSerializer[Referral]):
    patient_id = serializers.CharField(source="patient.identifier")
    steps = StepSerializer(many=True)

    class Meta:
        model = Referral
        fields = [
            *("id", "patient_id", "visit", "urgency", "due_on", "state", "in_doubt", "raised_at"),
            *("sent_on", "acknowledged_on", "attended_on", "feedback_on", "closed_at", "steps"),
        ]


class NewsSerializer(serializers.Serializer[Any]):
    on = serializers.DateField(required=False, help_text="Default: today.")
    note = serializers.CharField(max_length=2000, required=False, allow_blank=True)


class NewStepSerializer(NewsSerializer):
    state = serializers.ChoiceField(
        [
            state
            for state in ReferralState
            if any(state in s for s in referrals.NEXT_STATES.values())
        ]
    )


class FeedbackSerializer(NewsSerializer):
    discharged = serializers.BooleanField()
    action = serializers.ChoiceField(
        [Action.RECALL.value, Action.SURVEILLANCE.value, Action.SLIT_LAMP.value],
        default=Action.RECALL.value,
        help_text="What a discharged person comes back to.",
    )
    months = serializers.IntegerField(
        min_value=1,
        max_value=24,
        help_text="To the next screen, or to the next check that the hospital still has them.",
    )

    def validate_action(self, action: str) -> Action:
        return Action(action)


class ReferralFilters(django_filters.FilterSet):
    patient_id = PersonFilter("patient")
    visit = IdFilter("visit__pk")
    site = django_filters.CharFilter("patient__site__code")
    open = YesNoFilter("closed_at", "isnull")
    changed_since = django_filters.IsoDateTimeFilter(method="changed")

    class Meta:
        model = Referral
        fields = ["state", "urgency"]

    def changed(self, rows: QuerySet[Referral], name: str, since: datetime) -> QuerySet[Referral]:
        steps = ReferralStep.objects.filter(recorded_at__gte=since)
        return rows.filter(pk__in=steps.values("referral"))


@allow(*CLINICAL)
class Referrals(mixins.RetrieveModelMixin, Records):
    """Referrals to hospital. `due_on` is the day to be seen by."""

    queryset = Referral.objects.none()
    serializer_class = ReferralSerializer
    filterset_class = ReferralFilters
    look = "referral.viewed"

    def get_queryset(self) -> QuerySet[Referral]:
        rows = without_blind(Referral.objects.visible_to(self.user), self.user, "visit")
        return rows.select_related("patient").prefetch_related("steps")

    @extend_schema(request=NewStepSerializer)
    @action(detail=True, methods=["post"])
    def steps(self, request: Request, pk: int) -> Response:
        """Record that it was sent, acknowledged, attended or missed. A repeat changes nothing."""
        referrals.advance(self.user, self.get_object(), **checked(NewStepSerializer, request))
        return self.retrieve(request)

    @extend_schema(request=FeedbackSerializer)
    @action(detail=True, methods=["post"])
    def feedback(self, request: Request, pk: int) -> Response:
        """Record that the hospital keeps the person in its care, or discharges them."""
        referral = self.get_object()
        referrals.record_feedback(self.user, referral, **checked(FeedbackSerializer, request))
        return self.retrieve(request)
