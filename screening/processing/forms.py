"""What is said of a photograph when it is uploaded, and when it is filed again."""

from datetime import date
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import User
from screening.imaging.models import Camera, Field
from screening.patients.forms import date_input
from screening.patients.models import Eye, Patient

_FIRST_DAY = date(1990, 1, 1)


def day_field(label: Any, *, required: bool = True) -> forms.DateField:
    return forms.DateField(
        label=label, widget=date_input(), validators=[_not_ahead], required=required
    )


def _not_ahead(day: date) -> None:
    if not _FIRST_DAY <= day <= timezone.localdate():
        raise forms.ValidationError(_("Enter a date between 1990 and today."))


class CameraChoice(forms.Form):
    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.cameras = Camera.objects.visible_to(user).filter(active=True)
        self.fields["camera"] = forms.ModelChoiceField(
            self.cameras,
            label=_("Camera"),
            required=False,
            empty_label=_("Recognise it from the files"),
        )


class UploadForm(CameraChoice):
    file = forms.FileField(allow_empty_file=True)
    eye = forms.ChoiceField(choices=Eye.choices, required=False)
    field = forms.ChoiceField(choices=Field.choices, required=False)


class BatchFileForm(forms.Form):
    """Without a file, it reports one that the browser found too large to send."""

    file = forms.FileField(allow_empty_file=True, required=False)
    path = forms.CharField(max_length=2000)
    stamp = forms.CharField(max_length=32, required=False)


class ArchiveForm(forms.Form):
    path = forms.CharField(max_length=2000)
    size = forms.IntegerField(min_value=0)
    stamp = forms.CharField(max_length=32, required=False)


class PartForm(forms.Form):
    file = forms.FileField()
    number = forms.IntegerField(min_value=0)


class CorrectionForm(forms.Form):
    identifier = forms.CharField(max_length=64, required=False)
    eye = forms.ChoiceField(choices=Eye.choices, required=False)
    day = day_field(_("Date"), required=False)
    keep = forms.BooleanField(required=False)

    def clean(self) -> dict[str, Any]:
        """A date that the camera got wrong need not be mended before anything else can be."""
        if "day" not in self.changed_data:
            self.errors.pop("day", None)
            self.cleaned_data["day"] = None
        return self.cleaned_data


class ConfirmForm(forms.Form):
    day = day_field(_("Date of the photographs that give none"), required=False)
    old_dates = forms.BooleanField(
        label=_("The dates more than a year ago are right"), required=False
    )


class RefileForm(forms.Form):
    day = day_field(_("Date of the visit"))
    eye = forms.ChoiceField(label=_("Eye"), choices=Eye.choices, widget=forms.RadioSelect)
    field = forms.ChoiceField(
        label=_("Field"), choices=[("", _("Not stated")), *Field.choices], required=False
    )
    companions = forms.BooleanField(required=False)

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["patient"] = forms.ModelChoiceField(
            Patient.objects.visible_to(user).unmerged(),
            label=_("Person"),
            widget=forms.HiddenInput,
            error_messages={"required": _("Choose the person whose photograph this is.")},
        )


class SetAsideForm(forms.Form):
    reason = forms.CharField(label=_("Why it should not be graded"), max_length=300)
