"""What an admin must type before anything is erased, and the file of a model."""

from django import forms
from django.utils.translation import gettext_lazy as _

from screening.operations.people.erasure import Reason
from screening.operations.people.retention import MOST_YEARS


class ErasureForm(forms.Form):
    reason = forms.ChoiceField(label=_("Reason"), choices=Reason, widget=forms.RadioSelect)
    typed = forms.CharField(
        label=_("Type their patient ID to confirm"),
        max_length=64,
        widget=forms.TextInput({"autocomplete": "off"}),
    )


class PeriodForm(forms.Form):
    years = forms.IntegerField(
        label=_("Years that records are kept"), min_value=1, max_value=MOST_YEARS
    )


class CountForm(forms.Form):
    count = forms.IntegerField(label=_("Type the number of people to confirm"), min_value=1)


class ModelFileForm(forms.Form):
    file = forms.FileField(
        label=_("Model file"),
        help_text=_("The ZIP that “sightline train” wrote. Installing it changes no result."),
        widget=forms.FileInput({"accept": ".zip"}),
    )
