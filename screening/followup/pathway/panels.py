"""What followed from a visit, as its page and the grader's home show it."""

from django.template.loader import render_to_string

from screening.accounts.access import SignedInRequest
from screening.accounts.models import Role
from screening.followup.models import ObligationKind
from screening.followup.pathway.views.referrals import visible_referrals
from screening.patients.models import Visit
from screening.review import blinding


def next_steps_panel(request: SignedInRequest, visit: Visit) -> str:
    if request.user.role == Role.UPLOADER or blinding.grades_hidden(request.user, visit):
        return ""
    outcomes = visit.outcomes.select_related("decided_by", "slit_lamp_result")
    context = {
        "outcomes": outcomes.order_by("-pk"),
        "referrals": visit.referrals.order_by("-pk"),
        "owed": visit.obligations.open().exclude(kind=ObligationKind.GRADE).order_by("due_on"),
    }
    return render_to_string("pathway/next_steps.html", context, request)


def decisions_notice(request: SignedInRequest, _subject: object) -> str:
    """The sent referrals that a clinician must keep or withdraw."""
    doubted = (
        visible_referrals(request.user).filter(closed_at=None, in_doubt=True).order_by("due_on")
    )
    return render_to_string("pathway/decisions.html", {"referrals": doubted[:10]})
