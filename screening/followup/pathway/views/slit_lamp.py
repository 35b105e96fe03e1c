"""Who is waiting for the slit lamp, and the form for its result."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role
from screening.audit.log import record_look
from screening.followup.models import Obligation, ObligationKind
from screening.followup.pathway import slit_lamp
from screening.followup.pathway.forms import SlitLampForm
from screening.patients.models import Visit
from screening.review.blinding import can_grade
from screening.review.errors import Refused
from screening.review.models import Protocol

PER_PAGE = 25


@allow(Role.OPHTHALMOLOGIST, *MANAGERS)
def waiting(request: SignedInRequest) -> HttpResponse:
    owed = Obligation.objects.visible_to(request.user).open().filter(kind=ObligationKind.SLIT_LAMP)
    rows = owed.select_related("patient", "visit").order_by("due_on", "pk")
    record_look(request.user, "slit_lamps.viewed")
    page = Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "pathway/slit_lamps.html", {"page": page})


@allow(Role.OPHTHALMOLOGIST, *MANAGERS, write=[Role.OPHTHALMOLOGIST])
def examination(request: SignedInRequest, visit: int) -> HttpResponse:
    user = request.user
    shown = get_object_or_404(Visit.objects.visible_to(user).select_related("patient"), pk=visit)
    owed = slit_lamp.owed(shown)
    if owed is None:
        messages.info(request, _("This visit is not waiting for a slit-lamp examination."))
        return redirect("review:case", shown.pk)
    data = request.POST if request.method == "POST" else None
    form = SlitLampForm(data, rules=Protocol.objects.current().rules)
    if form.is_valid():
        try:
            result = slit_lamp.record(user, shown, form.answer, on=form.cleaned_data["on"])
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"{shown.patient.full_name}: {result.outcome.summary}")
            return redirect("pathway:slit_lamps")
    record_look(user, "slit_lamp.viewed", patient=shown.patient_id, target=shown)
    context = {
        "visit": shown,
        "patient": shown.patient,
        "owed": owed,
        "grade": shown.case.final_grade,
        "form": form if can_grade(user) else None,
    }
    return render(request, "pathway/slit_lamp.html", context)
