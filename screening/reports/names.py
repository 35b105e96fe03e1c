"""Words for the columns that figures are broken down by, and for their values."""

from functools import cached_property
from typing import Any

from django.utils.translation import gettext_lazy as _

from screening.accounts.models import Site, User
from screening.imaging.models import Camera
from screening.patients.models import DiabetesType, Sex
from screening.reports.facts.row import UNGRADABLE

COLUMNS = {
    "site": _("Site"),
    "clinic": _("Clinic"),
    "age": _("Age"),
    "sex": _("Sex"),
    "ethnicity": _("Ethnicity"),
    "deprivation": _("Deprivation group"),
    "language": _("Language"),
    "diabetes_type": _("Diabetes type"),
    "camera": _("Camera"),
    "model_version": _("Model"),
    "staff": _("Staff"),
}
LEVELS = {
    UNGRADABLE: _("Ungradable"),
    0: _("ICDR 0, none"),
    1: _("ICDR 1, mild"),
    2: _("ICDR 2, moderate"),
    3: _("ICDR 3, severe"),
    4: _("ICDR 4, proliferative"),
}
MACHINE = {
    "normal": _("Normal"),
    "mild": _("Abnormal, not referable"),
    "referable": _("Referable"),
    "unknown": _("Unknown"),
    "failed": _("Analysis failed"),
}


class Names:
    """Looks each table up once, when first asked."""

    sex, diabetes_type = dict(Sex.choices), dict(DiabetesType.choices)

    @cached_property
    def site(self) -> dict[int, str]:
        return dict(Site.objects.values_list("pk", "name"))

    @cached_property
    def camera(self) -> dict[int, str]:
        return dict(Camera.objects.values_list("pk", "name"))

    @cached_property
    def staff(self) -> dict[int, str]:
        return {user.pk: user.display_name for user in User.objects.all()}

    def of(self, column: str, value: Any) -> str:
        if value in ("", None):
            return str(_("Not recorded"))
        return str(getattr(self, column, {}).get(value, value))
