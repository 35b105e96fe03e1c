"""A person's details, and what the photographer records at a visit."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import Site, User
from screening.patients.models import Patient, Visit
from screening.ui.forms import Sectioned, fields_of

_SECTIONS = (
    (
        _("Identity"),
        ("identifier", "family_name", "given_name", "date_of_birth", "sex", "site"),
    ),
    (_("Diabetes"), ("diabetes_type", "diagnosed_on", "expected_delivery", "pregnant")),
    (
        _("Contact"),
        ("address", "postcode", "phone", "language", "access_needs", "email", "email_consent"),
    ),
    (_("Doctor"), ("clinic", "doctor_name", "doctor_email", "doctor_address")),
    (_("For measuring fairness"), ("ethnicity", "deprivation")),
)


def date_input() -> forms.DateInput:
    return forms.DateInput({"type": "date"}, "%Y-%m-%d")


def short_text() -> forms.Textarea:
    return forms.Textarea({"rows": 2})


def _name_the_blanks(form: forms.BaseForm, label: Any, *names: str) -> None:
    for name in names:
        field: Any = form.fields[name]
        field.choices = [("", label), *field.choices[1:]]


class PatientForm(Sectioned, forms.ModelForm[Patient]):
    layout = _SECTIONS

    class Meta:
        model = Patient
        fields = fields_of(_SECTIONS)
        widgets = {
            "date_of_birth": date_input(),
            "diagnosed_on": date_input(),
            "expected_delivery": date_input(),
            "address": short_text(),
            "access_needs": short_text(),
            "doctor_address": short_text(),
        }

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _name_the_blanks(self, _("Not recorded"), "sex", "diabetes_type")
        sites = Site.objects.visible_to(user)
        if len(sites) > 1:
            self.fields["site"] = forms.ModelChoiceField(sites, label=_("Site"), empty_label=None)
        else:
            del self.fields["site"]


class VisitForm(forms.ModelForm[Visit]):
    dilated = forms.NullBooleanField(
        label=_("Pupils dilated"),
        widget=forms.Select(
            choices=[(None, _("Not recorded")), (True, _("Yes")), (False, _("No"))]
        ),
    )

    class Meta:
        model = Visit
        fields = [
            "right_acuity",
            "left_acuity",
            "right_not_photographed",
            "left_not_photographed",
            "dilated",
            "pregnant",
            "symptoms",
            "notes",
        ]
        widgets = {"symptoms": short_text(), "notes": short_text()}
        help_texts = {"symptoms": _("Leave it empty if there are none.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _name_the_blanks(self, _("Not recorded"), "right_acuity", "left_acuity")
        _name_the_blanks(
            self, _("Does not apply"), "right_not_photographed", "left_not_photographed"
        )
