"""Forms for users, sites and tokens."""

from typing import Any

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import ApiToken, Role, Site, User
from screening.accounts.sign_in_forms import Plain

DUTIES = {
    Role.UPLOADER: _("adds people and uploads their photographs"),
    Role.OPHTHALMOLOGIST: _("grades visits and decides their outcomes"),
    Role.COORDINATOR: _("keeps the register, the clinics and the failsafe lists"),
    Role.ADMIN: _("manages users, sites and settings, and sees every site"),
}


class _LowerCaseNames(forms.ModelForm[User]):
    def clean_username(self) -> str:
        return User.normalize_username(self.cleaned_data["username"]).lower()

    def clean_email(self) -> str:
        return str(self.cleaned_data["email"]).lower()


class UserForm(_LowerCaseNames):
    role = forms.ChoiceField(
        label=_("Role"),
        widget=forms.RadioSelect,
        choices=lambda: [(role, f"{role.label}: {duty}") for role, duty in DUTIES.items()],
    )

    class Meta:
        model = User
        fields = ["username", "full_name", "email", "role", "sites", "all_sites"]
        widgets = {"sites": forms.CheckboxSelectMultiple}
        help_texts = {
            "email": _("For resetting a password, and for signing in through your organisation."),
            "sites": _("The user sees the patients of these sites alone."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            del self.fields["username"]  # The audit log shows users by it.
        elif Site.objects.count() == 1:
            self.initial["sites"] = [Site.objects.default()]

    def clean(self) -> dict[str, Any]:
        data = super().clean() or {}
        if not (data.get("sites") or data.get("all_sites") or data.get("role") == Role.ADMIN):
            self.add_error("sites", _("Choose at least one site."))
        return data


class FirstAdminForm(Plain, _LowerCaseNames, BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "full_name", "email"]


class SiteForm(forms.ModelForm[Site]):
    class Meta:
        model = Site
        fields = ["name", "code", "address", "phone"]
        widgets = {"address": forms.Textarea({"rows": 3})}
        help_texts = {"address": _("Printed on letters, with the phone number.")}

    def clean_code(self) -> str:
        return str(self.cleaned_data["code"]).lower()


class TokenForm(forms.ModelForm[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["name"]
        help_texts = {"name": _("What will use it, such as the camera in the van.")}
