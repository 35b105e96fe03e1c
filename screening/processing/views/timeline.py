"""The visits on a person's page."""

from django.conf import settings
from django.db.models import Prefetch
from django.template.loader import render_to_string

from screening.accounts.access import SignedInRequest
from screening.imaging.models import Photograph
from screening.patients.models import Patient
from screening.patients.panels import render_panels


def panel(request: SignedInRequest, patient: Patient) -> str:
    current = Prefetch("photographs", Photograph.objects.current().in_viewing_order())
    visits = patient.visits.order_by("-date", "-pk").prefetch_related(current)
    entries = [(visit, render_panels(settings.VISIT_SUMMARIES, request, visit)) for visit in visits]
    return render_to_string(
        "processing/timeline.html", {"patient": patient, "entries": entries}, request
    )
