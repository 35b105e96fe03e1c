"""Finds the audit entries that a user may read."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import Role, User
from screening.audit.models import Entry
from screening.patients.models import Patient
from screening.reports.forms import DayField

_LARGEST_ID = 2**63 - 1
_MOST_MATCHES = 200
_ACCESS = Q(action__startswith="user.") | Q(action__startswith="token.")
_KINDS = {"looks": Q(is_look=True), "changes": Q(is_look=False) & ~_ACCESS, "access": _ACCESS}


class AuditSearch(forms.Form):
    person = forms.CharField(label=_("Patient ID or name"), required=False, max_length=100)
    user = forms.ModelChoiceField(
        User.objects.all(), label=_("User"), required=False, empty_label=_("Anyone")
    )
    kind = forms.ChoiceField(label=_("Kind"), required=False)
    since = DayField(label=_("From"), required=False)
    until = DayField(label=_("To"), required=False)
    patient = forms.IntegerField(
        widget=forms.HiddenInput, required=False, min_value=0, max_value=_LARGEST_ID
    )

    def __init__(self, data: Any, reader: User) -> None:
        super().__init__(data)
        self.reader, self.people = reader, Patient.objects.visible_to(reader)
        kinds = [("", _("Everything")), ("looks", _("Looks")), ("changes", _("Changes"))]
        if reader.role == Role.ADMIN:
            kinds.append(("access", _("Sign-ins and users")))
        self.fields["kind"].choices = kinds  # type: ignore[attr-defined]

    def clean_person(self) -> list[int] | None:
        if not (text := self.cleaned_data["person"]):
            return None
        found = list(self.people.search(text).values_list("pk", flat=True)[: _MOST_MATCHES + 1])
        if len(found) > _MOST_MATCHES:
            raise forms.ValidationError(
                _("Too many people match. Give more of the name, or an ID.")
            )
        return found

    def entries(self) -> QuerySet[Entry]:
        """Newest first. A coordinator reads only what concerns the people of their own sites."""
        asked = self.cleaned_data
        entries = Entry.objects.filter(_KINDS.get(asked["kind"], Q()))
        if asked["user"]:
            entries = entries.filter(user=asked["user"])
        if asked["since"]:
            entries = entries.filter(at__gte=_start_of(asked["since"]))
        if asked["until"]:
            entries = entries.filter(at__lt=_start_of(asked["until"] + timedelta(1)))
        for keys in (asked["person"], None if asked["patient"] is None else [asked["patient"]]):
            if keys is not None:
                # A record that was merged into theirs is part of their history.
                merged = Patient.objects.filter(merged_into__in=keys).values_list("pk", flat=True)
                entries = entries.filter(patient_pk__in=[*keys, *merged])
        if self.reader.role != Role.ADMIN:
            entries = entries.filter(Exists(self.people.filter(pk=OuterRef("patient_pk"))))
        return entries.select_related("user").order_by("-at", "-pk")


def _start_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time()))
