"""The check that the register adds up, and the people in each state."""

from collections import Counter

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Site, User
from screening.accounts.scoping import scoped
from screening.followup.failsafe import check
from screening.followup.models import RegisterCheck
from screening.followup.views.listing import download_people, page_of, wants_download
from screening.patients.register.views.people import person_seen
from screening.ui.actions import go_back
from screening.ui.progress import Events, Finished, Progress, progress_response

_SLOW_TO_COUNT = 2000


def _latest(user: User) -> tuple[list[RegisterCheck], Counter[str]]:
    checks = list(RegisterCheck.objects.filter(site__in=user.site_ids))
    return checks, sum((Counter(row.counts) for row in checks), Counter())


@allow(*MANAGERS)
def summary(request: SignedInRequest) -> HttpResponseBase:
    if request.method == "POST":
        return progress_response(_check_now(request.user))
    checks, counts = _latest(request.user)
    complete = len(checks) == len(request.user.site_ids)
    context = {
        "made_at": min((row.made_at for row in checks), default=None) if complete else None,
        "states": [(key, state, counts[key]) for key, state in check.STATES.items()],
        "strays": counts["strays"],
        "total": counts.total(),
    }
    return render(request, "followup/check.html", context)


def _check_now(user: User) -> Events:
    sites = list(Site.objects.visible_to(user))
    for done, site in enumerate(sites):
        yield Progress(_("Checking %s…") % site, done, len(sites) if done else 0)
        check.check_site(site)
    yield Finished(url=reverse("followup:check"))


@allow(*MANAGERS)
def state(request: SignedInRequest, key: str) -> HttpResponseBase:
    chosen = check.STATES.get(key)
    if chosen is None:
        raise Http404
    people = scoped(check.living(), request.user).filter(chosen.holds).order_by("pk")
    if wants_download(request):
        return download_people(request, key, people)
    counted = _latest(request.user)[1][key]
    page = page_of(request, people, counted if counted > _SLOW_TO_COUNT else None)
    context = {"title": chosen.title, "page": page}
    return render(request, "followup/state.html", context)


@allow(*MANAGERS)
@require_POST
def recheck(request: SignedInRequest, pk: int) -> HttpResponse:
    patient = person_seen(request, pk)
    if check.work_out_again(patient, by=request.user):
        messages.success(request, _("%s now has one state.") % patient.full_name)
    else:
        text = _("%s still does not add up. Check their status, due date and appointments.")
        messages.error(request, text % patient.full_name)
    return go_back(request, reverse("followup:person", args=[pk]))
