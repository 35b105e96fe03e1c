"""Change one person's status or due date."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.scoping import scoped
from screening.audit.log import record_look
from screening.patients.models import Absence, Patient
from screening.patients.register.forms import DueForm, StatusForm
from screening.patients.register.importing import settle_absence
from screening.patients.register.status import move_due, set_status
from screening.ui.actions import errors_onto, go_back


def person_seen(request: SignedInRequest, pk: int) -> Patient:
    """The person whom a page is about, with the look put on record."""
    patient = get_object_or_404(Patient.objects.visible_to(request.user).unmerged(), pk=pk)
    record_look(request.user, "patient.viewed", patient=patient)
    return patient


def _form_page(
    request: SignedInRequest, patient: Patient, form: StatusForm | DueForm, title: str
) -> HttpResponse:
    back = reverse("followup:person", args=[patient.pk])
    if form.is_valid():
        return redirect(back)
    context = {
        "form": form,
        "title": title % {"name": patient.full_name},
        "window_title": _("Recall and letters"),
        "cancel_url": back,
    }
    return render(request, "components/form_page.html", context)


@allow(*MANAGERS)
def status(request: SignedInRequest, pk: int) -> HttpResponse:
    patient = person_seen(request, pk)
    form = StatusForm(request.POST or None, initial={"status": patient.status})
    if form.is_valid():
        with errors_onto(form):
            set_status(patient, **form.cleaned_data, by=request.user)
            patient.refresh_from_db()
            if patient.status == form.cleaned_data["status"]:
                messages.success(request, _("The status was saved."))
            else:
                text = _("A referral or an examination is still open, so the status is “%s”.")
                messages.warning(request, text % patient.get_status_display())
    return _form_page(request, patient, form, _("Status of %(name)s"))


@allow(*MANAGERS)
def due(request: SignedInRequest, pk: int) -> HttpResponse:
    patient = person_seen(request, pk)
    form = DueForm(request.POST or None, initial={"due_on": patient.due_on})
    if form.is_valid():
        with errors_onto(form):
            move_due(patient, **form.cleaned_data, by=request.user)
            messages.success(request, _("The due date was saved."))
    return _form_page(request, patient, form, _("Due date of %(name)s"))


@allow(*MANAGERS)
@require_POST
def stays(request: SignedInRequest, pk: int) -> HttpResponse:
    absences = scoped(Absence.objects.all(), request.user, "patient__site")
    absence = get_object_or_404(absences, pk=pk)
    settle_absence(absence, by=request.user)
    messages.success(request, _("%s stays on the register.") % absence.patient.full_name)
    return go_back(request, absence.patient.get_absolute_url())
