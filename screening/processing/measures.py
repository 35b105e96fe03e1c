"""A result's numbers, each with its label and unit."""

from dataclasses import dataclass

from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from analysis.vasculature import catalogue
from screening.processing.models import Analysis

_GRADES = (
    gettext_lazy("no retinopathy"),
    gettext_lazy("mild"),
    gettext_lazy("moderate"),
    gettext_lazy("severe"),
    gettext_lazy("proliferative"),
)
_OEDEMA = (
    gettext_lazy("no exudates"),
    gettext_lazy("exudates away from the fovea"),
    gettext_lazy("exudates near the fovea"),
)
_SCORES = {
    "retinopathy_score": gettext_lazy("Any retinopathy"),
    "referable_score": gettext_lazy("Referable disease"),
    "proliferative_score": gettext_lazy("Proliferative disease"),
    "quality_score": gettext_lazy("Picture quality"),
}
_LESIONS = {
    "microaneurysms": gettext_lazy("Microaneurysms"),
    "haemorrhages": gettext_lazy("Haemorrhages"),
    "hard_exudates": gettext_lazy("Hard exudates"),
    "soft_exudates": gettext_lazy("Cotton wool spots"),
}


@dataclass(frozen=True)
class Score:
    label: str
    value: str
    unit: str


@dataclass(frozen=True)
class Reading:
    """One vessel feature of one photograph."""

    feature: catalogue.Feature
    value: float
    healthy: tuple[float, float] | None

    @property
    def text(self) -> str:
        return feature_text(self.feature, self.value)

    @property
    def healthy_text(self) -> str:
        return range_text(self.feature, self.healthy)

    @property
    def standing(self) -> str:
        """Empty within the healthy range, and where there is none."""
        if self.healthy is None or self.healthy[0] <= self.value <= self.healthy[1]:
            return ""
        return _("Above") if self.value > self.healthy[1] else _("Below")

    @property
    def position(self) -> float:
        """From 0 to 100, on a gauge whose middle half is the healthy range."""
        low, high = self.healthy or (0, 1)
        return min(max(25 + 50 * (self.value - low) / ((high - low) or 1), 2), 98)


def scores(analysis: Analysis) -> list[Score]:
    """What was not measured is left out."""
    found = []
    if analysis.dr_grade is not None:
        grade = f"{analysis.dr_grade}, {_GRADES[analysis.dr_grade]}"
        found.append(Score(_("Grade"), grade, _("ICDR, 0 to 4")))
    if analysis.oedema_risk is not None:
        risk = f"{analysis.oedema_risk}, {_OEDEMA[analysis.oedema_risk]}"
        found.append(Score(_("Macular oedema risk"), risk, _("0 to 2")))
    for name, label in _SCORES.items():
        if (value := getattr(analysis, name)) is not None:
            found.append(Score(str(label), number_format(f"{value:.2f}"), _("score, 0 to 1")))
    lesions = analysis.line.get("lesions") or {}
    for name, label in _LESIONS.items():
        if lesions.get(name):
            found.append(Score(str(label), number_format(lesions[name]["count"]), _("count")))
    if "new_vessels" in analysis.layers:
        count = number_format(len(analysis.line["new_vessel_regions"]))
        found.append(Score(_("Places to check for new vessels"), count, _("count")))
    return found


def readings(analysis: Analysis) -> list[Reading]:
    """Empty when the vessels were not measurable."""
    values = analysis.line.get("features") or {}
    return [
        Reading(feature, values[feature.name], healthy_range(feature, analysis))
        for feature in catalogue.FEATURES
        if values.get(feature.name) is not None
    ]


def healthy_range(feature: catalogue.Feature, analysis: Analysis) -> tuple[float, float] | None:
    return catalogue.healthy_range(feature.name, engine=analysis.engine, modality=analysis.modality)


def feature_text(feature: catalogue.Feature, value: float) -> str:
    return number_format(f"{value:.{feature.decimals}f}", force_grouping=True)


def range_text(feature: catalogue.Feature, bounds: tuple[float, float] | None) -> str:
    return "–".join(feature_text(feature, bound) for bound in bounds or ())
