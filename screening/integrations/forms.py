"""What to export, and which earlier results to send."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import Site, User
from screening.accounts.scoping import scoped
from screening.imaging.models import Camera, Photograph
from screening.integrations.research import labels
from screening.patients.forms import date_input

MOST_IN_A_DOWNLOAD = 5000


class ResearchForm(forms.Form):
    first = forms.DateField(label=_("Visits from"), required=False, widget=date_input())
    last = forms.DateField(label=_("Visits until"), required=False, widget=date_input())

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._user = user
        for name, label, rows in (("site", _("Site"), Site), ("camera", _("Camera"), Camera)):
            choices = rows.objects.visible_to(user)
            if len(choices) > 1:
                self.fields[name] = forms.ModelChoiceField(
                    choices, label=label, required=False, empty_label=_("All")
                )

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and last < first:
            self.add_error("last", _("This is before the first day."))
        return self.cleaned_data

    def photographs(self) -> QuerySet[Photograph]:
        chosen = self.cleaned_data
        rows = labels.graded(chosen["first"], chosen["last"], chosen.get("site"))
        rows = scoped(rows, self._user, "visit__patient__site")
        return rows.filter(camera=chosen["camera"]) if chosen.get("camera") else rows


class EarlierResultsForm(forms.Form):
    since = forms.DateField(label=_("Results decided since"), widget=date_input())
