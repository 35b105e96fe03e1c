"""Forms for importing a register and for changing a person's status or due date."""

from datetime import date
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import Site, User
from screening.patients.forms import date_input
from screening.patients.models import Status
from screening.patients.register.columns import COLUMNS
from screening.patients.register.status import years_after
from screening.tables.dates import Order
from screening.tables.reading import MAX_BYTES

ENCODINGS = [
    ("", _("Unicode or Western European")),
    ("cp1252", _("Western European (Windows)")),
    ("cp1250", _("Central European (Windows)")),
    ("cp1251", _("Cyrillic (Windows)")),
    ("cp1253", _("Greek (Windows)")),
    ("cp1254", _("Turkish (Windows)")),
    ("cp1255", _("Hebrew (Windows)")),
    ("cp1256", _("Arabic (Windows)")),
    ("cp1257", _("Baltic (Windows)")),
    ("cp1258", _("Vietnamese (Windows)")),
    ("cp874", _("Thai (Windows)")),
    ("cp932", _("Japanese (Windows)")),
    ("gb18030", _("Simplified Chinese (Windows)")),
    ("cp950", _("Traditional Chinese (Windows)")),
    ("cp949", _("Korean (Windows)")),
]
_FURTHEST_DUE_YEARS = 3


def column_choices() -> list[tuple[str, str]]:
    named = [(column.name, str(capfirst(column.field.verbose_name))) for column in COLUMNS]
    return [("", str(_("Leave out"))), *named]


class SiteForm(forms.Form):
    """Asks for the site only when the user has more than one."""

    site = forms.ModelChoiceField(Site.objects.none(), label=_("Site"), empty_label=None)

    def __init__(self, user: User, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        field: Any = self.fields["site"]
        field.queryset, field.initial = Site.objects.visible_to(user), user.home_site
        if len(user.site_ids) == 1:
            field.widget, field.disabled = forms.HiddenInput(), True


class UploadForm(SiteForm):
    file = forms.FileField(
        label=_("File"),
        help_text=_("CSV or XLSX, with at least an ID, a family name and a date of birth."),
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )
    clinic = forms.CharField(
        label=_("If this is one clinic's whole list, which clinic?"),
        help_text=_(
            "Its people who are not in the file go on a list to look into. None is removed."
        ),
        max_length=200,
        required=False,
        widget=forms.TextInput({"list": "clinics", "autocomplete": "off"}),
    )
    field_order = ["file", "site", "clinic"]

    def clean_file(self) -> UploadedFile:
        file: UploadedFile = self.cleaned_data["file"]
        if (file.size or 0) > MAX_BYTES:
            raise forms.ValidationError(_("The file is larger than %d MB.") % (MAX_BYTES // 10**6))
        return file


class ReadingForm(forms.Form):
    """How to read the file, where it cannot say for itself."""

    order = forms.TypedChoiceField(
        label=_("Order of day and month"),
        choices=[
            ("", _("Work it out from the file")),
            (Order.DAY_FIRST.value, _("Day first: 03/04 is 3 April")),
            (Order.MONTH_FIRST.value, _("Month first: 03/04 is 4 March")),
        ],
        coerce=Order,
        empty_value=None,
        required=False,
    )
    encoding = forms.ChoiceField(
        label=_("Encoding, if names look wrong"), choices=ENCODINGS, required=False
    )


class StatusForm(forms.Form):
    status = forms.ChoiceField(label=_("Status"), choices=Status, widget=forms.RadioSelect)
    reason = forms.CharField(label=_("Reason"), max_length=300)
    review_on = forms.DateField(
        label=_("Review on"),
        help_text=_("Needed for someone suspended or excluded, and within three years."),
        required=False,
        widget=date_input(),
    )


class DueForm(forms.Form):
    due_on = forms.DateField(label=_("Next screen due"), widget=date_input())
    reason = forms.CharField(label=_("Reason"), max_length=200)

    def clean_due_on(self) -> date:
        day: date = self.cleaned_data["due_on"]
        today = timezone.localdate()
        if not today <= day <= years_after(today, _FURTHEST_DUE_YEARS):
            raise forms.ValidationError(_("Give a date between today and three years from now."))
        return day
