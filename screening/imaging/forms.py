"""A camera's signs and its way of naming files."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import Site, User
from screening.imaging import names
from screening.imaging.models import Camera
from screening.ui.forms import Sectioned, fields_of

_ONE_CAMERA_EACH = ("ae_title", "folder")
_SECTIONS = (
    (_("Camera"), ("name", "site", "active")),
    (_("In its files"), ("make", "model", "serial")),
    (_("How it sends them"), ("folder", "ae_title", "address")),
    (_("How it names them"), ("name_pattern",)),
)


class CameraForm(Sectioned, forms.ModelForm[Camera]):
    layout = _SECTIONS

    class Meta:
        model = Camera
        fields = fields_of(_SECTIONS)
        help_texts = {
            "make": _("As the camera writes it."),
            "serial": _("It tells two cameras of one model apart."),
            "folder": _("Files inside a folder of this name come from this camera."),
            "ae_title": _("The name it gives when it sends DICOM."),
            "address": _("If given, DICOM under its AE title is accepted from here alone."),
            "name_pattern": _(
                "Leave it empty for the usual names. Otherwise use {id}, {name}, {eye}, {field},"
                " {date:YMD} or {date:DMY} or {date:MDY}, {time}, * for anything and / for a"
                " folder: for example {id}_{date:DMY}_*_{eye}."
            ),
        }

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        sites = Site.objects.visible_to(user)
        self.fields["site"] = forms.ModelChoiceField(sites, label=_("Site"), empty_label=None)

    def clean_name_pattern(self) -> str:
        pattern: str = self.cleaned_data["name_pattern"]
        try:
            if pattern:
                names.compile_pattern(pattern)
        except names.PatternError as error:
            raise forms.ValidationError(str(error)) from None
        return pattern

    def clean(self) -> dict[str, Any]:
        others = Camera.objects.filter(active=True).exclude(pk=self.instance.pk)
        for sign in _ONE_CAMERA_EACH if self.cleaned_data.get("active") else ():
            value = self.cleaned_data.get(sign)
            if value and others.filter(**{f"{sign}__iexact": value}).exists():
                self.add_error(sign, _("Another camera in use has this."))
        return self.cleaned_data
