"""One photograph with what the machine made of it."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import EVERYONE, SignedInRequest, allow
from screening.audit.log import record_look
from screening.imaging.models import Hold, Photograph, State
from screening.imaging.views.files import visible_photograph
from screening.patients.pathway import machine_result_hidden
from screening.processing import filing, layers, measures, viewing
from screening.processing.models import Analysis
from screening.processing.slots import Shot


def shown_analysis(request: SignedInRequest, photograph: Photograph) -> Analysis | None:
    """None until there is one, and while this user may yet grade the visit blind."""
    if machine_result_hidden(request.user, photograph.visit):
        return None
    return getattr(photograph, "analysis", None)


@allow(*EVERYONE)
def result(request: SignedInRequest, pk: int) -> HttpResponse:
    photograph = visible_photograph(request, pk)
    if "HX-Request" in request.headers:  # the page is waiting for the analysis
        ready = photograph.state != State.QUEUED
        return HttpResponse(status=204, headers={"HX-Refresh": "true"} if ready else {})
    record_look(request.user, "photograph.viewed", patient=photograph.patient_pk, target=photograph)
    analysis, visit = shown_analysis(request, photograph), photograph.visit
    holds = list(Hold.objects.filter(photograph=photograph).open())
    context = {
        "photograph": photograph,
        "visit": visit,
        "patient": visit and visit.patient,
        "photographs": visit
        and Photograph.objects.filter(visit=visit).current().in_viewing_order(),
        "picture": viewing.describe(photograph, machine=analysis is not None),
        "analysis": analysis,
        "holds": holds,
        "advice": Shot(photograph, analysis, holds).advice,
        "scores": analysis and measures.scores(analysis),
        "readings": analysis and measures.readings(analysis),
        "job": photograph.jobs.filter(shadow_model="").first(),
    }
    return render(request, "processing/result.html", context)


@allow(*EVERYONE)
def layer(request: SignedInRequest, pk: int, name: str) -> HttpResponse:
    analysis = shown_analysis(request, visible_photograph(request, pk))
    if analysis is None or name not in analysis.layers:
        raise Http404
    try:
        return HttpResponse(layers.png(analysis, name), "image/png")
    except FileNotFoundError:
        raise Http404 from None


@allow(*EVERYONE)
@require_POST
def retry(request: SignedInRequest, pk: int) -> HttpResponse:
    photograph = visible_photograph(request, pk)
    filing.analyse_again(request.user, photograph)
    messages.info(request, _("The photograph is queued again."))
    return redirect(photograph)
