"""A grader's answer, as the workstation and the slit-lamp page send it."""

from collections.abc import Collection, Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from screening.patients.models import Eye as Side
from screening.protocols.findings import Disease, Eye, Sign, View
from screening.protocols.outcomes import Plan, every_plan
from screening.protocols.rules import Rules
from screening.review import labels
from screening.review.grading import Answer
from screening.review.models import Grade

CLEAR, UNGRADABLE, EXCUSED = "clear", View.UNGRADABLE.value, View.EXCUSED.value
MOST_MARKS = 200
LONGEST_SECONDS = 3600
_STATES = {CLEAR: _("No retinopathy"), UNGRADABLE: labels.VIEWS[View.UNGRADABLE]}
_KEYS: dict[str, str] = {
    CLEAR: "0",
    UNGRADABLE: "U",
    Sign.MICROANEURYSMS: "1",
    Sign.HAEMORRHAGES: "2",
    Sign.EXUDATES: "3",
    Sign.COTTON_WOOL: "4",
    Sign.BLOTS: "5",
    Sign.HAEMORRHAGES_ALL_QUADRANTS: "6",
    Sign.NEW_VESSELS_DISC: "7",
    Sign.NEW_VESSELS_ELSEWHERE: "8",
    Sign.EXUDATE_NEAR_FOVEA: "9",
    Sign.LASER: "P",
}
# The first of each degree of severity, above which the list has a rule.
_GROUP_STARTS = (
    Sign.MICROANEURYSMS,
    Sign.BLOTS,
    Sign.HAEMORRHAGES_ALL_QUADRANTS,
    Sign.NEW_VESSELS_DISC,
    Sign.EXUDATE_NEAR_FOVEA,
    Sign.LASER,
)


def plan_code(plan: Plan) -> str:
    return f"{plan.action}-{plan.days}-{plan.months}"


def plan_choices(plans: Iterable[Plan]) -> list[tuple[str, str]]:
    return [(plan_code(plan), labels.describe_plan(plan)) for plan in plans]


class AnswerForm(forms.Form):
    """`R` and `L` hold every box ticked for that eye. A `draft` may leave an eye unanswered."""

    states: dict[str, Any] = _STATES

    R = forms.MultipleChoiceField(label=Side.RIGHT.label, required=False)
    L = forms.MultipleChoiceField(label=Side.LEFT.label, required=False)
    override = forms.ChoiceField(label=_("Outcome"), required=False)
    override_reason = forms.CharField(
        label=_("Reason for overriding"), required=False, max_length=1000
    )
    note = forms.CharField(
        label=_("Note"), required=False, max_length=4000, widget=forms.Textarea({"rows": 2})
    )
    marks = forms.JSONField(required=False)
    seconds = forms.FloatField(required=False, min_value=0)
    fingerprint = forms.CharField(required=False, max_length=16)

    def __init__(
        self,
        *args: Any,
        rules: Rules,
        photographs: Collection[int] = (),
        fixed: Collection[str] = (),
        draft: bool = False,
        **kwargs: Any,
    ) -> None:
        """`fixed` names the eyes that were not photographed, and so need no answer."""
        super().__init__(*args, **kwargs)
        self.rules, self.photographs, self.fixed, self.draft = rules, photographs, fixed, draft
        self.plans = {plan_code(plan): plan for plan in every_plan(rules)}
        boxes = [(str(code), code) for code in (*self.states, *Sign, *Disease)]
        usual = [("", gettext("As the protocol gives"))]
        choices = {"R": boxes, "L": boxes, "override": usual + plan_choices(self.plans.values())}
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]

    def clean_marks(self) -> list[dict[str, int]]:
        try:
            marks = [
                {name: int(mark[name]) for name in ("photograph", "x", "y")}
                for mark in self.cleaned_data["marks"] or []
            ]
        except (TypeError, KeyError, ValueError, OverflowError):
            raise forms.ValidationError(gettext("The marked spots could not be read.")) from None
        if len(marks) > MOST_MARKS:
            raise forms.ValidationError(gettext("Mark no more than 200 spots."))
        return [mark for mark in marks if mark["photograph"] in self.photographs]

    def clean(self) -> None:
        for side in () if self.draft else Side:
            ticked = set(self.cleaned_data.get(side, ()))
            if not self.answered(side):
                self.add_error(side, gettext("Tick what you see, or “No retinopathy”."))
            elif CLEAR in ticked and ticked & {*Sign, UNGRADABLE, EXCUSED} - {Sign.LASER}:
                self.add_error(side, gettext("“No retinopathy” contradicts another tick."))

    def answered(self, side: str) -> bool:
        """Other disease alone does not say whether the retina could be seen."""
        return side in self.fixed or bool(set(self.cleaned_data.get(side, ())) - set(Disease))

    @property
    def answer(self) -> Answer:
        data = self.cleaned_data
        return Answer(
            right=_eye(set(data["R"])),
            left=_eye(set(data["L"])),
            override=self.plans.get(data["override"]),
            override_reason=data["override_reason"],
            note=data["note"],
            marks=data["marks"],
            seconds=data["seconds"] and min(data["seconds"], LONGEST_SECONDS),
            fingerprint=data["fingerprint"] or None,
        )

    @property
    def problem(self) -> str:
        """The first error, in one line."""
        name, errors = next(iter(self.errors.items()))
        return f"{self[name].label}: {errors[0]}"

    @property
    def sign_rows(self) -> list[dict[str, Any]]:
        return self._rows({**self.states, **labels.SIGNS}, locked=self.fixed)

    @property
    def disease_rows(self) -> list[dict[str, Any]]:
        return self._rows(labels.DISEASES, locked=())

    def _rows(self, boxes: dict[Any, Any], locked: Collection[str]) -> list[dict[str, Any]]:
        ticked = {side: self[side].value() or () for side in Side.values}
        return [
            {
                "code": str(code),
                "label": str(label),
                "key": _KEYS.get(code, ""),
                "starts": code in _GROUP_STARTS,
                "eyes": [
                    (side, str(name), code in ticked[side], side in locked)
                    for side, name in Side.choices
                ],
            }
            for code, label in boxes.items()
        ]


class CorrectionForm(AnswerForm):
    reason = forms.CharField(label=_("Reason for the correction"), required=False, max_length=1000)
    round = forms.IntegerField(min_value=1)


def ticks_of(grade: Grade) -> dict[str, Any]:
    """A submitted grade as the form's values, to start from."""
    values: dict[str, Any] = {"note": grade.note, "marks": grade.marks}
    for eye in grade.eyes.all():
        state = [UNGRADABLE] if eye.view != View.GRADABLE else [] if eye.signs else [CLEAR]
        values[eye.eye] = state + eye.signs + eye.diseases
    if grade.override_reason:
        values |= {"override": plan_code(grade.plan), "override_reason": grade.override_reason}
    return values


def _eye(ticked: set[str]) -> Eye:
    view = next((View(code) for code in (UNGRADABLE, EXCUSED) if code in ticked), View.GRADABLE)
    return Eye(
        view,
        frozenset(sign for sign in Sign if sign in ticked),
        frozenset(disease for disease in Disease if disease in ticked),
    )
