"""The programme's clinical settings."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from screening.review.models import Protocol
from screening.ui.forms import Sectioned, fields_of

SECTIONS = [
    (
        _("Grading"),
        ["scheme", "fields_per_eye", "arrangement", "regrade_share", "maculopathy_surveillance"],
    ),
    (_("Intervals"), ["recall_months", "extended_recall_months", "surveillance_months"]),
    (_("Deadlines to be seen"), ["urgent_days", "severe_days", "routine_days", "slit_lamp_days"]),
    (_("Deadlines for staff"), ["grading_days", "send_days", "acknowledge_days", "feedback_days"]),
    (_("The machine's autonomy"), ["blind_share", "audit_share", "sensitivity_floor"]),
]
# In each pair the first may not exceed the second.
_ORDERED = [
    ("recall_months", "extended_recall_months"),
    ("urgent_days", "severe_days"),
    ("severe_days", "routine_days"),
    ("audit_share", "blind_share"),
]


class PercentField(forms.IntegerField):
    """A share from 0 to 1, typed as a whole percentage."""

    def __init__(self, *, label: Any, least: float, most: float, help_text: Any) -> None:
        limits: dict[str, Any] = {"min_value": round(100 * least), "max_value": round(100 * most)}
        super().__init__(label=f"{label} (%)", help_text=help_text, **limits)

    def prepare_value(self, value: Any) -> Any:
        return round(100 * value) if isinstance(value, float) else value

    def clean(self, value: Any) -> float:
        return super().clean(value) / 100


class ProtocolForm(Sectioned, forms.ModelForm[Protocol]):
    layout = SECTIONS

    class Meta:
        model = Protocol
        fields = fields_of(SECTIONS)
        help_texts = {
            "scheme": _("Signs are stored, so a grade on either scale can always be derived."),
            "arrangement": _("Second grading needs at least three ophthalmologists."),
            "regrade_share": _("With second grading only."),
            "fields_per_eye": _("The machine clears no visit that lacks one."),
            "grading_days": _("An urgent visit has one working day."),
            "blind_share": _("A larger share earns autonomy sooner."),
            "audit_share": _("Once the machine has autonomy."),
            "sensitivity_floor": _("Raising it withdraws autonomy until it is granted again."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if isinstance(field, forms.FloatField):
                column: Any = Protocol._meta.get_field(name)
                least, most = (each.limit_value for each in column.validators)
                self.fields[name] = PercentField(
                    label=field.label, least=least, most=most, help_text=field.help_text
                )

    def clean(self) -> None:
        values = dict(self.cleaned_data)
        for lesser, greater in _ORDERED:
            if {lesser, greater} <= values.keys() and values[lesser] > values[greater]:
                text = gettext("This may not be more than “%(other)s”.")
                self.add_error(lesser, text % {"other": self[greater].label})
