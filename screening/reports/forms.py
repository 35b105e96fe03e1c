"""The choices above each report, a standard, and a new test set."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import Site, User
from screening.reports import counting
from screening.reports.models import Standard
from screening.reports.periods import Period, month_of
from screening.reports.selection import GROUP_PREFIX, Selection
from screening.reports.test_sets import LARGEST, SMALLEST

_YEARS_OFFERED = 6
_NUMBERED = ("site", "camera", "staff")


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")

    def validate(self, value: date | None) -> None:
        if value and not 1900 < value.year < 9000:
            raise forms.ValidationError(self.error_messages["invalid"], code="invalid")


class PeriodField(forms.ChoiceField):
    """Takes any period, besides those on offer."""

    def clean(self, value: Any) -> Period:
        try:
            return Period.parse(value)
        except ValueError:
            raise forms.ValidationError(_("Choose a period from the list.")) from None


class SelectionForm(forms.Form):
    period = PeriodField(label=_("Period"))
    site = forms.ModelChoiceField(
        Site.objects.none(), label=_("Site"), required=False, empty_label=_("All sites")
    )
    as_of = DayField(label=_("As it stood on"), required=False)
    blind = forms.BooleanField(label=_("Blind sample only"), required=False)

    def __init__(self, query: QueryDict, user: User, usual: Period, groups: Collection[str] = ()):
        """`groups` are the columns that this report can be narrowed by."""
        super().__init__({"period": usual.key, **query.dict()})
        self.user = user
        self.fields["period"].choices = lambda: list(_periods(self.data["period"]))  # type: ignore[attr-defined]
        self.fields["site"].queryset = Site.objects.visible_to(user)  # type: ignore[attr-defined]
        self.groups = [column for column in groups if GROUP_PREFIX + column in query]
        for column in self.groups:
            field: forms.Field = forms.CharField(strip=False, max_length=200)
            if column in _NUMBERED:
                field = forms.IntegerField(min_value=0, max_value=2**31 - 1)
            field.required, field.widget = False, forms.HiddenInput()
            self.fields[GROUP_PREFIX + column] = field

    def clean_as_of(self) -> date | None:
        day: date | None = self.cleaned_data["as_of"]
        if day is None or day >= timezone.localdate():
            return None
        if day < (started_on := counting.progress().started_on):
            message = _("Figures were first counted on %s. Choose that day or a later one.")
            raise forms.ValidationError(message % date_format(started_on))
        return day

    def selection(self) -> Selection:
        chosen = self.cleaned_data
        return Selection.of(
            self.user,
            chosen["period"],
            chosen.get("as_of"),
            site=chosen["site"],
            blind=chosen["blind"],
            groups={column: chosen[GROUP_PREFIX + column] for column in self.groups},
        )


def _periods(chosen: str) -> Iterator[tuple[object, list[tuple[str, str]]]]:
    now = month_of(timezone.localdate())
    years = [now - now % 12 - 12 * back for back in range(_YEARS_OFFERED)]
    offered = {
        _("Last twelve months"): [Period.year_to(now)],
        _("Quarters"): Period(now, now).quarters(4 * _YEARS_OFFERED)[::-1],
        _("Years"): [Period(january, january + 11) for january in years],
        _("Years from April"): [Period(j + 3, j + 14) for j in years if j + 3 <= now],
        _("Months"): [Period(now - back, now - back) for back in range(13)],
    }
    listed = {period.key for periods in offered.values() for period in periods}
    if chosen not in listed:
        with suppress(ValueError):
            offered[_("Chosen")] = [Period.parse(chosen)]
    for label, periods in offered.items():
        yield label, [(period.key, str(period)) for period in periods]


class StandardForm(forms.ModelForm[Standard]):
    class Meta:
        model = Standard
        fields = ["least", "achievable", "most", "weeks"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.weeks is None:
            del self.fields["weeks"]

    def clean(self) -> dict[str, Any]:
        levels = [self.cleaned_data.get(name) for name in ("least", "achievable", "most")]
        given = [level for level in levels if level is not None]
        if given != sorted(given):
            raise forms.ValidationError(_("Each percentage must be at least the one above it."))
        return self.cleaned_data


class TestSetForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)
    site = forms.ModelChoiceField(
        Site.objects.none(),
        label=_("Site"),
        empty_label=None,
        help_text=_("The visits come from this site, and its graders sit the set."),
    )
    size = forms.IntegerField(label=_("Visits"), min_value=SMALLEST, max_value=LARGEST, initial=20)

    def __init__(self, data: QueryDict | None, user: User) -> None:
        super().__init__(
            data, initial={"name": date_format(timezone.localdate(), "YEAR_MONTH_FORMAT")}
        )
        self.fields["site"].queryset = Site.objects.visible_to(user)  # type: ignore[attr-defined]
