"""Reads what is on record about some people, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.fields.json import KeyTextTransform

from screening.followup.models import CallKind, Invitation, Letter, LetterKind, Referral
from screening.imaging.models import Photograph
from screening.patients.models import DueChange, Patient, StatusChange, Visit
from screening.reports.facts.row import Row
from screening.reports.periods import month_of
from screening.review.models import CaseState, Grade

Values = dict[str, Any]
AGE_BANDS = {80: "80+", 70: "70–79", 55: "55–69", 40: "40–54", 25: "25–39", 0: "12–24"}
_GROUPS = ("clinic", "sex", "ethnicity", "deprivation", "language", "diabetes_type")
_CASE = (
    "state camera model_version machine_verdict machine_referable machine_score cleared_at sampled"
    " thinned probability final_grade"
)


@dataclass(frozen=True)
class Record:
    """`visits` are those with something to grade. They and the register's lists are by date."""

    person: Patient
    statuses: list[Values]
    due_dates: list[Values]
    invitations: list[Values]
    letters: list[Values]
    visits: list[Values]
    photographs: list[Values]
    grades: list[Values]
    referrals: list[Values]

    def fact(self, topic: str, day: date, **columns: Any) -> Row:
        person, age = self.person, max(0, self.person.age_on(day))
        band = next(band for youngest, band in AGE_BANDS.items() if age >= youngest)
        columns |= {name: getattr(person, name) for name in _GROUPS}
        return Row(topic, person.pk, day, month_of(day), person.site_id, age=band, **columns)


def load(people: Collection[int]) -> Iterator[Record]:
    def read(rows: QuerySet[Any], names: str, owner: str = "patient", /, **more: Any) -> Any:
        found = defaultdict(list)
        theirs = rows.filter(**{f"{owner}__in": people})
        for row in theirs.values(*names.split(), owner=F(owner), **more):
            found[row["owner"]].append(row)
        return found

    tables = [
        read(StatusChange.objects.order_by("effective_on", "pk"), "status effective_on"),
        read(DueChange.objects.order_by("set_on", "pk"), "due_on set_on"),
        read(
            Invitation.objects.filter(kind=CallKind.ROUTINE).order_by("invited_on", "pk"),
            "id due_on invited_on offer result",
        ),
        read(
            Letter.objects.filter(kind__in=[LetterKind.INVITATION, LetterKind.RESULT]),
            "kind invitation visit state sent_at",
        ),
        read(
            Visit.objects.filter(case__isnull=False)
            .exclude(case__state=CaseState.EMPTY)
            .order_by("date", "pk"),
            "id date photographer",
            **{name: F(f"case__{name}") for name in _CASE.split()},
        ),
        read(
            Photograph.objects.all(),
            "visit eye field likeness set_aside_at",
            "visit__patient",
            quality=F("analysis__quality_score"),
            centring=KeyTextTransform("centring", "analysis__line"),
        ),
        read(
            Grade.objects.all(),
            "id grader kind submitted_at seconds icdr referable ungradable action"
            " drawn_for_regrading",
            "case__visit__patient",
            visit=F("case__visit"),
            arrangement=F("protocol__arrangement"),
            regrade_share=F("protocol__regrade_share"),
        ),
        read(Referral.objects.all(), "visit urgency state raised_at attended_on"),
    ]
    needed = ("site", "date_of_birth", "registered_on", "status", "due_on", *_GROUPS)
    for person in Patient.objects.unmerged().filter(pk__in=people).only(*needed):
        yield Record(person, *(table[person.pk] for table in tables))
