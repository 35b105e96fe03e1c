"""The grader's home: what is waiting, in the order it will be offered."""

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role
from screening.audit.log import record_look
from screening.patients.panels import render_panels
from screening.review import claims
from screening.review.blinding import can_grade
from screening.review.models import Case, CaseState, Grade, Priority, Slot, Stage
from screening.review.models.slot import QUEUE_ORDER

PER_PAGE = 25
# Urgent cases are not counted apart from referable ones: that would give away the blind ones.
KINDS = {
    "first": Q(priority__lte=Priority.REFERABLE),
    "flagged": Q(priority=Priority.FLAGGED),
    "normal": Q(priority=Priority.NORMAL),
    "arbitration": Q(kind=Stage.ARBITRATION),
}


@allow(Role.OPHTHALMOLOGIST, *MANAGERS)
def queue(request: SignedInRequest) -> HttpResponse:
    user, now = request.user, timezone.now()
    grader = can_grade(user)
    slots = claims.gradable_by(user) if grader else claims.waiting(user)
    counts = slots.aggregate(
        all=Count("pk"), **{name: Count("pk", filter=kind) for name, kind in KINDS.items()}
    )
    show = request.GET.get("show", "")
    paginator = Paginator(slots.filter(KINDS.get(show, Q())).values_list("pk", flat=True), PER_PAGE)
    paginator.count = counts.get(show, counts["all"])  # type: ignore[misc]
    page = paginator.get_page(request.GET.get("page"))
    rows = Slot.objects.select_related("case__visit__patient", "holder", "passed_by")
    today = timezone.localtime(now).replace(hour=0, minute=0, second=0, microsecond=0)
    mine = Grade.objects.visible_to(user).filter(grader=user, submitted_at__gte=today)
    context = {
        "grader": grader,
        "now": now,
        "notices": render_panels(settings.QUEUE_NOTICES, request, user),
        "counts": counts,
        "show": show if show in KINDS else "",
        "page": page,
        "slots": rows.filter(pk__in=list(page)).order_by(*QUEUE_ORDER),
        "asked": rows.visible_to(user)
        .filter(closed_at=None, holder=user, expires_at__gt=now, messages__to=user)
        .distinct(),
        "not_ready": Case.objects.visible_to(user).filter(state=CaseState.WAITING).count(),
        "graded_today": mine.count(),
        "recent": mine.select_related("case__visit__patient").order_by("-submitted_at")[:8],
    }
    record_look(user, "queue.viewed")
    return render(request, "review/queue.html", context)
