"""What staff record about a referral or a slit-lamp examination."""

from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from screening.followup.models import Referral
from screening.followup.pathway import referrals
from screening.protocols.findings import View
from screening.protocols.outcomes import SURVEILLANCE_MONTHS, Action, Plan, every_plan
from screening.protocols.rules import Rules
from screening.review import labels
from screening.review.forms.answer import EXCUSED, AnswerForm, plan_choices, plan_code

IN_CARE = "in_care"


def _day(label: Any) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, initial=timezone.localdate, widget=widget)


def _text(label: Any, *, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"rows": 2})
    return forms.CharField(label=label, required=required, max_length=4000, widget=widget)


def _returns(rules: Rules) -> dict[str, Plan]:
    """The ways back into the programme's own clinics."""
    plans = [plan for plan in every_plan(rules) if plan.action.rank >= Action.SLIT_LAMP.rank]
    return {plan_code(plan): plan for plan in plans}


class StepForm(forms.Form):
    state = forms.ChoiceField(label=_("What happened"), widget=forms.RadioSelect)
    on = _day(_("Date"))
    note = _text(_("Note"))

    def __init__(self, data: Any, referral: Referral) -> None:
        states = referrals.NEXT_STATES.get(referral.state, ())
        super().__init__(data, auto_id="step_%s", initial={"state": next(iter(states), None)})
        self.fields["state"].choices = [(state.value, state.label) for state in states]  # type: ignore[attr-defined]


class FeedbackForm(forms.Form):
    result = forms.ChoiceField(label=_("What the hospital decided"))
    on = _day(_("Date"))
    note = _text(_("Its findings and treatment"))

    def __init__(self, data: Any, rules: Rules) -> None:
        super().__init__(data, auto_id="feedback_%s")
        self.plans = _returns(rules)
        staying = [
            (f"{IN_CARE}-{months}", _("Check again in %(months)d months") % {"months": months})
            for months in (*SURVEILLANCE_MONTHS, 12)
        ]
        self.fields["result"].choices = [  # type: ignore[attr-defined]
            ("", ""),
            (_("Stays under hospital care"), staying),
            (_("Discharged to the programme"), plan_choices(self.plans.values())),
        ]

    @property
    def feedback(self) -> dict[str, Any]:
        """As `referrals.record_feedback` takes it."""
        data = self.cleaned_data
        given = {"on": data["on"], "note": data["note"]}
        if plan := self.plans.get(data["result"]):
            return given | {"discharged": True, "action": plan.action, "months": plan.months}
        return given | {"discharged": False, "months": int(data["result"].split("-")[1])}


class DecisionForm(forms.Form):
    """A clinician's reason for keeping or withdrawing a referral."""

    reason = _text(_("Reason"), required=True)
    instead = forms.ChoiceField(label=_("In its place"))

    def __init__(self, data: Any, referral: Referral, rules: Rules) -> None:
        super().__init__(data, auto_id="decision_%s")
        self.plans = _returns(rules)
        if referrals.needs_another_plan(referral):
            self.fields["instead"].choices = [("", ""), *plan_choices(self.plans.values())]  # type: ignore[attr-defined]
        else:
            del self.fields["instead"]

    @property
    def plan(self) -> Plan | None:
        return self.plans.get(self.cleaned_data.get("instead", ""))


class SlitLampForm(AnswerForm):
    states = AnswerForm.states | {EXCUSED: labels.VIEWS[View.EXCUSED]}

    on = _day(_("Examined on"))
