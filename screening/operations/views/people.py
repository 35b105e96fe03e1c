"""Export or erase one person, and apply a retention period."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role
from screening.audit.log import record_look, record_looks
from screening.followup.models import Obligation
from screening.imaging.models import Photograph
from screening.operations.forms import CountForm, ErasureForm, PeriodForm
from screening.operations.people import erasure, export, retention
from screening.operations.people.holdings import holdings
from screening.patients.models import Patient, Visit
from screening.tables.zipping import zipped
from screening.ui.actions import errors_onto

_AT_A_TIME = 100
_LISTED = 200


def panel(request: SignedInRequest, patient: Patient) -> str:
    if request.user.role not in MANAGERS or patient.merged_into_id:
        return ""
    context = {"patient": patient, "may_erase": request.user.role == Role.ADMIN}
    return render_to_string("operations/person_panel.html", context, request)


@allow(*MANAGERS)
@require_POST
def export_record(request: SignedInRequest, pk: int) -> HttpResponseBase:
    return StreamingHttpResponse(
        zipped(export.files(_person(request, pk), request.user)),
        content_type="application/zip",
        headers={"Content-Disposition": f'attachment; filename="record-{pk}.zip"'},
    )


@allow(Role.ADMIN)
def erase(request: SignedInRequest, pk: int) -> HttpResponse:
    patient, form = _person(request, pk), ErasureForm(request.POST or None)
    if form.is_valid():
        with errors_onto(form):
            typed, reason = form.cleaned_data["typed"], erasure.Reason(form.cleaned_data["reason"])
            erasure.erase(patient, typed=typed, reason=reason, by=request.user)
            messages.success(request, _("The record is erased. Its files go within a minute."))
            return redirect("patients:list")
    record_look(request.user, "patient.viewed", patient=patient)
    held = holdings(patient)
    context = {
        "title": _("Erase %(name)s") % {"name": patient.full_name},
        "window_title": _("Erase for good"),
        "form": form,
        "submit": _("Erase for good"),
        "danger": True,
        "cancel_url": patient.get_absolute_url(),
        "patient": patient,
        "visits": len(held.get(Visit, ())),
        "photographs": len(held.get(Photograph, ())),
        "merged": Patient.objects.filter(pk__in=held[Patient] - {patient.pk}),
        "owed": Obligation.objects.open().filter(patient=patient),
    }
    return render(request, "operations/erase.html", context)


@allow(Role.ADMIN)
def apply_retention(request: SignedInRequest) -> HttpResponse:
    period, confirm = PeriodForm(request.GET or None), CountForm(request.POST or None)
    context: dict[str, object] = {"period": period, "confirm": confirm, "at_a_time": _AT_A_TIME}
    if period.is_valid():
        years = period.cleaned_data["years"]
        if confirm.is_valid():
            with errors_onto(confirm):
                count = confirm.cleaned_data["count"]
                done = retention.erase_expired(years, count=count, by=request.user, most=_AT_A_TIME)
                said = ngettext(
                    "%(count)s record is erased.", "%(count)s records are erased.", done
                )
                messages.success(request, said % {"count": done})
                return redirect(request.get_full_path())
        people = list(retention.expired(years)[:_LISTED])
        record_looks(request.user, "retention.listed", [person.pk for person in people])
        context |= {"asked": True, "people": people, "count": retention.expired(years).count()}
    return render(request, "operations/retention.html", context)


def _person(request: SignedInRequest, pk: int) -> Patient:
    return get_object_or_404(Patient.objects.visible_to(request.user).unmerged(), pk=pk)
