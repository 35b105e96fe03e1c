"""One visit's photographs and the history of its grading."""

from django.conf import settings
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role
from screening.audit.log import record_look
from screening.imaging.models import Photograph
from screening.patients.models import Visit
from screening.patients.panels import render_panels
from screening.review import blinding, earlier, history, screen
from screening.review.material import Material
from screening.review.models import Case

READERS = (Role.OPHTHALMOLOGIST, *MANAGERS)


@allow(*READERS)
def case(request: SignedInRequest, visit: int) -> HttpResponse:
    user = request.user
    shown = get_object_or_404(Visit.objects.visible_to(user).select_related("patient"), pk=visit)
    found = Case.objects.filter(visit=shown).select_related("final_grade").first()
    if found is None:
        return redirect(shown)
    material, machine = Material.of(shown), not blinding.machine_hidden(user, shown)
    context = screen.pictures(material, machine=machine)
    marks = found.final_grade.marks if found.final_grade else []
    for picture in context["pictures"]:
        picture["marks"] = [mark for mark in marks if mark["photograph"] == picture["id"]]
    context |= {
        "visit": shown,
        "patient": shown.patient,
        "acuities": screen.acuities(material),
        "blind": not machine,
        "reasons": machine and screen.machine_reasons(material),
        "panels": render_panels(settings.VISIT_PANELS, request, shown),
    }
    if history.earlier_cases(shown).exists():
        context["compare_url"] = reverse("review:earlier", args=[shown.pk])
    record_look(user, "case.viewed", patient=shown.patient_id, target=found)
    return render(request, "review/case.html", context)


@allow(*READERS)
def earlier_visit(request: SignedInRequest, visit: int) -> JsonResponse:
    shown = get_object_or_404(Visit.objects.visible_to(request.user), pk=visit)
    photographs = Photograph.objects.current().filter(visit=shown).select_related("analysis")
    by_id = {str(photograph.pk): photograph for photograph in photographs}
    photograph = by_id.get(request.GET.get("photograph", ""))
    return JsonResponse(earlier.comparison(photograph) if photograph else {})
