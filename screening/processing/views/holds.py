"""Photographs that wait for a person to say whose they are, or of which eye."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Case, Min, Prefetch, When
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import EVERYONE, MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role
from screening.audit.log import record_look
from screening.imaging.models import Hold, HoldReason, Photograph
from screening.imaging.views.files import visible_photograph
from screening.patients.models import Eye, Patient
from screening.processing import anatomy, filing, repeats
from screening.processing.forms import RefileForm, SetAsideForm
from screening.processing.models import Batch, BatchState, Verdict
from screening.ui.searching import searched

_MOST_CANDIDATES = 8
_CHANGED = {"HX-Trigger": "uploaded"}


@allow(Role.UPLOADER, *MANAGERS)
def held(request: SignedInRequest) -> HttpResponse:
    """Not for graders, since its order shows what the machine found."""
    standing = Hold.objects.open()
    photographs = (
        Photograph.objects.visible_to(request.user)
        .filter(pk__in=standing.values("photograph"), holds__resolved_at=None)
        .annotate(due_at=Min("holds__due_at"))
        .select_related("visit__patient", "analysis")
        .defer("analysis__line", "analysis__layers", "analysis__vessel_pattern")
        .prefetch_related(Prefetch("holds", standing, "standing"))
        .order_by(_urgency().desc(), "due_at", "pk")
    )
    context = {
        "page": Paginator(photographs, 50).get_page(request.GET.get("page")),
        "now": timezone.now(),
        "open_batches": Batch.objects.visible_to(request.user)
        .filter(state=BatchState.OPEN)
        .count(),
    }
    return render(request, "processing/holds/list.html", context)


def _urgency() -> Case:
    return Case(
        When(analysis__dr_grade=4, then=3),
        When(analysis__referable=True, then=2),
        When(analysis__verdict=Verdict.ABNORMAL, then=1),
        default=0,
    )


@allow(*EVERYONE)
def refile(request: SignedInRequest, pk: int) -> HttpResponse:
    photograph = visible_photograph(request, pk)
    record_look(request.user, "photograph.viewed", patient=photograph.patient_pk, target=photograph)
    companions = list(filing.companions(photograph))
    form = RefileForm(request.user, request.POST or None, initial=_as_filed(photograph))
    if not form.is_valid():
        return _settling_page(request, photograph, form, SetAsideForm())
    said = form.cleaned_data
    with transaction.atomic():
        filed = filing.refile(
            request.user,
            photograph,
            **{key: said[key] for key in ("patient", "day", "eye", "field")},
        )
        if said["companions"]:
            filing.bring_along(request.user, companions, said["patient"], said["day"])
    if filed.held:
        messages.warning(request, _("It was moved, but is in doubt there too. Please look again."))
        return redirect("processing:refile", pk)
    messages.success(
        request, _("It is filed under %(name)s.") % {"name": said["patient"].full_name}
    )
    return _onward(request, filed)


@allow(*EVERYONE)
def candidates(request: SignedInRequest) -> HttpResponse:
    found = Patient.objects.visible_to(request.user).unmerged().search(searched(request))
    return render(request, "processing/holds/candidates.html", {"people": found[:_MOST_CANDIDATES]})


@allow(*EVERYONE)
@require_POST
def set_eye(request: SignedInRequest, pk: int) -> HttpResponse:
    photograph, eye = visible_photograph(request, pk), request.POST.get("eye", "")
    if photograph.visit is None or eye not in Eye.values:
        return HttpResponseBadRequest()
    filing.refile(
        request.user,
        photograph,
        patient=photograph.visit.patient,
        day=photograph.visit.date,
        eye=eye,
        field=photograph.field,
        settling=[HoldReason.EYE_UNKNOWN],
    )
    return HttpResponse(status=204, headers=_CHANGED)


@allow(*EVERYONE)
@require_POST
def set_aside(request: SignedInRequest, pk: int) -> HttpResponse:
    photograph, form = visible_photograph(request, pk), SetAsideForm(request.POST)
    if not form.is_valid():
        unbound = RefileForm(request.user, initial=_as_filed(photograph))
        return _settling_page(request, photograph, unbound, form)
    filing.set_aside(request.user, photograph, form.cleaned_data["reason"])
    if "HX-Request" in request.headers:
        return HttpResponse(status=204, headers=_CHANGED)
    messages.success(request, _("It was set aside. It is kept, and can be filed again."))
    return _onward(request, photograph)


def _as_filed(photograph: Photograph) -> dict[str, Any]:
    moment = min(photograph.taken_at or photograph.received_at, photograph.received_at)
    doubted = photograph.holds.filter(reason=HoldReason.DATE_DOUBTFUL).exists()
    day = timezone.localdate(photograph.received_at if doubted else moment)
    return {
        "day": photograph.visit.date if photograph.visit else day,
        "eye": photograph.eye,
        "field": photograph.field,
        "companions": photograph.visit is None,
    }


def _settling_page(
    request: SignedInRequest, photograph: Photograph, form: RefileForm, aside: SetAsideForm
) -> HttpResponse:
    patient = photograph.visit.patient if photograph.visit else None
    register = Patient.objects.visible_to(request.user)
    chosen = getattr(form, "cleaned_data", {}).get("patient") or patient
    if chosen is None and photograph.stated_identifier:
        chosen = register.identified_by(photograph.stated_identifier)
    copies = [copy.pk for copy in repeats.copies_of(photograph)]
    context = {
        "photograph": photograph,
        "patient": patient,
        "holds": Hold.objects.filter(photograph=photograph).open(),
        "references": anatomy.references(photograph)[:2],
        "copies": Photograph.objects.visible_to(request.user).filter(pk__in=copies)[:3],
        "companions": filing.companions(photograph).count(),
        "people": [chosen] if chosen else [],
        "chosen": chosen,
        "form": form,
        "aside": aside,
    }
    return render(request, "processing/holds/refile.html", context)


def _onward(request: SignedInRequest, photograph: Photograph) -> HttpResponse:
    if "from_list" in request.GET:
        return redirect("processing:holds")
    return redirect(photograph.visit or photograph)
