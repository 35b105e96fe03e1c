"""Forms for clinics, invitations, letters and their settings."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.access import MANAGERS
from screening.accounts.models import User
from screening.followup.models import CallKind, Hospital, RecallRules
from screening.patients.forms import date_input
from screening.patients.register.forms import SiteForm
from screening.ui.forms import Sectioned

MOST_AT_ONCE = 5000


def _time_input() -> forms.TimeInput:
    return forms.TimeInput({"type": "time"}, "%H:%M")


class ClinicForm(Sectioned, SiteForm):
    layout = (
        (_("Where"), ("site", "place", "kind")),
        (_("When"), ("day", "weeks")),
        (_("Slots"), ("first", "count", "minutes")),
    )

    place = forms.CharField(
        label=_("Place"),
        max_length=200,
        help_text=_("As letters should give it, with its address."),
    )
    kind = forms.ChoiceField(label=_("Kind"), choices=CallKind)
    day = forms.DateField(label=_("Day"), widget=date_input())
    first = forms.TimeField(label=_("First slot"), initial="09:00", widget=_time_input())
    count = forms.IntegerField(label=_("Number of slots"), initial=16, min_value=1, max_value=300)
    minutes = forms.IntegerField(label=_("Minutes each"), initial=15, min_value=1, max_value=240)
    weeks = forms.IntegerField(
        label=_("Number of weeks"),
        help_text=_("More than 1 repeats the clinic on the same day of each week."),
        initial=1,
        min_value=1,
        max_value=52,
    )

    def clean_day(self) -> date:
        day: date = self.cleaned_data["day"]
        if not timezone.localdate() <= day <= timezone.localdate() + timedelta(3 * 365):
            raise forms.ValidationError(_("Give a date between today and three years from now."))
        return day


class SlotForm(forms.Form):
    at = forms.TimeField(label=_("Fit one more in at"), widget=_time_input())


class DueFilter(forms.Form):
    kind = forms.ChoiceField(label=_("Kind"), choices=[("", _("Any")), *CallKind.choices])
    clinic = forms.CharField(label=_("Their own clinic"), max_length=200)
    due_by = forms.DateField(label=_("Due by"), widget=date_input())

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for field in self.fields.values():
            field.required = False


class InviteForm(forms.Form):
    count = forms.IntegerField(label=_("How many"), min_value=1, max_value=MOST_AT_ONCE)
    offer = forms.ChoiceField(label=_("What to offer"))

    def __init__(self, places: list[str], *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        anywhere = [("any", _("The first free appointment"))] if places else []
        placed = [(f"at:{place}", _("An appointment at %s") % place) for place in places]
        field: Any = self.fields["offer"]
        field.choices = [*anywhere, *placed, ("open", _("No appointment: ask them to book"))]


class WordingForm(forms.Form):
    subject = forms.CharField(
        label=_("Subject"),
        max_length=200,
        help_text=_("An email's subject shows in notifications, so keep names and results out."),
        widget=forms.TextInput({"dir": "auto"}),
    )
    body = forms.CharField(
        label=_("Text"), max_length=10_000, widget=forms.Textarea({"rows": 14, "dir": "auto"})
    )

    def clean_body(self) -> str:
        return "\n".join(line.rstrip() for line in self.cleaned_data["body"].splitlines())


class ListSettingForm(forms.Form):
    owner = forms.ModelChoiceField(
        User.objects.filter(is_active=True, role__in=MANAGERS),
        label=_("Owner"),
        required=False,
        empty_label=_("Whoever has the role"),
    )
    days = forms.IntegerField(label=_("Days allowed"), min_value=0, max_value=365)


class RulesForm(forms.ModelForm[RecallRules]):
    class Meta:
        model = RecallRules
        fields = ["invite_ahead_days", "notice_days", "reminder_days", "return_months"]


class HospitalForm(forms.ModelForm[Hospital]):
    class Meta:
        model = Hospital
        fields = ["name", "address", "email"]
        widgets = {"address": forms.Textarea({"rows": 4})}
