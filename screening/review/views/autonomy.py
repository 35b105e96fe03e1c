"""Each camera's evidence, and the coordinator's say over what the machine may clear."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.imaging.models import Camera
from screening.processing import engine
from screening.review import autonomy, sending_back, standing
from screening.review.errors import Refused
from screening.review.models import AutonomyChange, AutonomyReason, Case, Protocol

USUAL_LOOK_BACK = timedelta(days=90)


class SinceForm(forms.Form):
    since = forms.DateField(
        label=gettext_lazy("Cleared since"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )


@allow(*MANAGERS)
def cameras(request: SignedInRequest) -> HttpResponse:
    version = engine.version_in_service()
    in_use = Camera.objects.visible_to(request.user).filter(active=True).select_related("site")
    changes = AutonomyChange.objects.visible_to(request.user).select_related("camera")
    context = {
        "version": version,
        "protocol": Protocol.objects.current(),
        "rows": [(each, standing.standing(each.pk, version)) for each in in_use],
        "withdrawals": changes.unacknowledged(),
    }
    return render(request, "review/autonomy.html", context)


@allow(*MANAGERS)
def camera(request: SignedInRequest, pk: int) -> HttpResponse:
    shown, version, protocol = (
        _camera(request, pk),
        engine.version_in_service(),
        Protocol.objects.current(),
    )
    sampled = Case.objects.filter(camera=shown, sampled=True).exclude(
        model_version__in=["", version]
    )
    others = sampled.values("model_version").annotate(last=Max("opened_at")).order_by("-last")
    evidence = standing.referable_cases(pk, version, protocol) & Case.objects.visible_to(
        request.user
    )
    listed = evidence.select_related("visit__patient", "final_grade")
    changes = shown.autonomy_changes.select_related("by").order_by("-pk")
    context = {
        "camera": shown,
        "version": version,
        "protocol": protocol,
        "standing": standing.standing(pk, version),
        "others": [
            (row["model_version"], standing.standing(pk, row["model_version"]))
            for row in others[:5]
        ],
        "page": Paginator(listed.order_by("-would_clear", "-opened_at"), 15).get_page(
            request.GET.get("page")
        ),
        "changes": changes[:20],
        "withdrawals": changes.unacknowledged(),
        "cleared": Case.objects.filter(camera=shown, cleared_at__isnull=False).count(),
    }
    return render(request, "review/camera.html", context)


@allow(*MANAGERS)
@require_POST
def grant(request: SignedInRequest, pk: int) -> HttpResponse:
    try:
        autonomy.grant(request.user, _camera(request, pk), request.POST.get("version", ""))
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("The machine now clears this camera's normal visits."))
    return redirect("review:camera", pk)


@allow(*MANAGERS)
@require_POST
def withdraw(request: SignedInRequest, pk: int) -> HttpResponse:
    autonomy.withdraw(request.user, _camera(request, pk).pk, AutonomyReason.COORDINATOR)
    messages.success(request, _("People now grade every visit from this camera."))
    return redirect("review:camera", pk)


@allow(*MANAGERS)
@require_POST
def acknowledge(request: SignedInRequest, pk: int) -> HttpResponse:
    for change in _camera(request, pk).autonomy_changes.unacknowledged():
        autonomy.acknowledge(request.user, change)
    return redirect("review:camera", pk)


@allow(*MANAGERS)
def send_back(request: SignedInRequest, pk: int) -> HttpResponse:
    """A GET counts the visits that a date would send back, and a POST sends them."""
    shown, posted = _camera(request, pk), request.method == "POST"
    usual = {"since": timezone.localdate() - USUAL_LOOK_BACK}
    form = SinceForm(request.POST if posted else request.GET or usual)
    since = form.cleaned_data["since"] if form.is_valid() else None
    if posted and since:
        count = sending_back.send_back(request.user, shown, since)
        said = ngettext("%(n)d visit is back in review.", "%(n)d visits are back in review.", count)
        messages.success(request, said % {"n": count})
        return redirect("review:camera", pk)
    count = sending_back.cleared_since(shown, since).count() if since else 0
    context = {"camera": shown, "form": form, "since": since, "count": count}
    return render(request, "review/send_back.html", context)


def _camera(request: SignedInRequest, pk: int) -> Camera:
    return get_object_or_404(Camera.objects.visible_to(request.user), pk=pk)
