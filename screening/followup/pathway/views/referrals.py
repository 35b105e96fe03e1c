"""The list of referrals, and the page on which one is followed to its end."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role, User
from screening.audit.log import record_look
from screening.followup.models import Obligation, Referral, ReferralState
from screening.followup.pathway import referrals
from screening.followup.pathway.forms import DecisionForm, FeedbackForm, StepForm
from screening.review import blinding
from screening.review.errors import Refused
from screening.review.models import Protocol

PER_PAGE = 25
State = ReferralState
TABS = {
    "": (gettext_lazy("Not yet seen"), Q(state__in=referrals.NEXT_STATES)),
    "send": (gettext_lazy("To send"), Q(state=State.RAISED)),
    "feedback": (gettext_lazy("Awaiting feedback"), Q(state=State.ATTENDED)),
    "care": (gettext_lazy("Under hospital care"), Q(state=State.IN_CARE)),
    "doubt": (gettext_lazy("To keep or withdraw"), Q(in_doubt=True)),
    "closed": (gettext_lazy("Closed"), Q(closed_at__isnull=False)),
}


def visible_referrals(user: User) -> QuerySet[Referral]:
    """An urgent referral raised on a first grade would tell the second grader what it was."""
    rows = Referral.objects.visible_to(user).select_related("patient")
    return blinding.without_hidden_grades(rows, user, "visit")


@allow(Role.OPHTHALMOLOGIST, *MANAGERS)
def referral_list(request: SignedInRequest) -> HttpResponse:
    show = request.GET.get("show", "")
    show = show if show in TABS else ""
    rows = visible_referrals(request.user).filter(TABS[show][1])
    owed = Prefetch("obligations", Obligation.objects.open().order_by("due_on"), to_attr="owed")
    rows = rows.order_by("-pk") if show == "closed" else rows.order_by("due_on", "pk")
    context = {
        "tabs": [(name, label) for name, (label, _rows) in TABS.items()],
        "show": show,
        "page": Paginator(rows.prefetch_related(owed), PER_PAGE).get_page(request.GET.get("page")),
    }
    record_look(request.user, "referrals.viewed")
    return render(request, "pathway/referrals.html", context)


@allow(Role.OPHTHALMOLOGIST, *MANAGERS)
def referral(request: SignedInRequest, pk: int) -> HttpResponse:
    user, rules = request.user, Protocol.objects.current().rules
    shown = get_object_or_404(visible_referrals(user), pk=pk)
    action = request.POST.get("action")
    clinician = blinding.can_grade(user)
    if action in ("keep", "withdraw") and not clinician:
        raise PermissionDenied
    sent = {action: request.POST}
    offered: dict[str, forms.Form] = {}
    if shown.state in referrals.NEXT_STATES:
        offered["step"] = StepForm(sent.get("step"), shown)
    if shown.state in referrals.TAKES_FEEDBACK:
        offered["feedback"] = FeedbackForm(sent.get("feedback"), rules)
    if clinician and shown.closed_at is None and shown.state not in referrals.TAKES_FEEDBACK:
        offered["decision"] = DecisionForm(sent.get("keep") or sent.get("withdraw"), shown, rules)
    form = next((each for each in offered.values() if each.is_bound), None)
    if form is None and request.method == "POST":
        messages.error(request, _("This referral has moved on since you opened it."))
    elif form is not None and form.is_valid():
        try:
            _record(user, shown, form, keep=action == "keep")
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Recorded."))
            return redirect(shown)
    record_look(user, "referral.viewed", patient=shown.patient_id, target=shown)
    context = {
        "referral": shown,
        "patient": shown.patient,
        "findings": shown.grade or shown.visit.slit_lamp_results.order_by("pk").last(),
        "steps": shown.steps.select_related("by").reverse(),
        "owed": shown.obligations.open(),
        "manages": user.role in MANAGERS,
    }
    return render(request, "pathway/referral.html", context | offered)


def _record(user: User, shown: Referral, form: forms.Form, *, keep: bool) -> None:
    data = form.cleaned_data
    if isinstance(form, FeedbackForm):
        referrals.record_feedback(user, shown, **form.feedback)
    elif not isinstance(form, DecisionForm):
        referrals.advance(user, shown, data["state"], on=data["on"], note=data["note"])
    elif keep:
        referrals.keep(user, shown, data["reason"])
    else:
        referrals.withdraw(user, shown, data["reason"], instead=form.plan)
