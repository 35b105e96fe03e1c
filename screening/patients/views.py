"""Find, add, open and edit a person."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.formats import localize
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from screening.accounts.access import EVERYONE, MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role
from screening.audit.log import record_look
from screening.patients import services
from screening.patients.forms import PatientForm
from screening.patients.models import Patient
from screening.patients.panels import render_panels
from screening.ui.searching import AGAIN, searched

PAGE_SIZE = 50
_LAST_PAGE = 200
_RECALL = ("due_on", "status_reason", "status_review_on")


@allow(*EVERYONE)
def people(request: SignedInRequest) -> HttpResponse:
    """Pages carry no total, since counting half a million rows is slower than finding fifty."""
    text = searched(request)
    register = Patient.objects.visible_to(request.user)
    found = register.search(text) if text else register.unmerged().by_name()
    asked = request.GET.get("page", "")
    page = min(max(int(asked), 1), _LAST_PAGE) if asked.isdecimal() and len(asked) < 9 else 1
    rows = list(found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE + 1])
    if request.method == "POST" and "HX-Request" not in request.headers:
        return redirect(rows[0] if text and len(rows) == 1 else f"{request.path}?{AGAIN}")
    context = {
        "text": text,
        "people": rows[:PAGE_SIZE],
        "previous": page - 1,
        "next": page + 1 if len(rows) > PAGE_SIZE and page < _LAST_PAGE else None,
        "sees_recall": _sees_recall(request),
        "manages": request.user.role in MANAGERS,
    }
    template = "results" if "HX-Request" in request.headers else "list"
    return render(request, f"patients/{template}.html", context)


@allow(*EVERYONE)
def detail(request: SignedInRequest, pk: int) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), pk=pk)
    if patient.merged_into_id:
        messages.info(request, _("That record was merged into this one."))
        return redirect("patients:detail", patient.merged_into_id)
    record_look(request.user, "patient.viewed", patient=patient)
    context = {
        "patient": patient,
        "sees_recall": _sees_recall(request),
        "details": _details(patient, with_recall=_sees_recall(request)),
        "panels": render_panels(settings.PATIENT_PANELS, request, patient),
        "side_panels": render_panels(settings.PATIENT_SIDE_PANELS, request, patient),
    }
    return render(request, "patients/detail.html", context)


def _sees_recall(request: SignedInRequest) -> bool:
    """A due date or a suspension would tell a blind grader what the first grader found."""
    return request.user.role != Role.OPHTHALMOLOGIST


def _details(patient: Patient, *, with_recall: bool) -> list[tuple[object, str]]:
    """Whatever is known beyond the heading."""
    in_heading = ("identifier", "family_name", "given_name", "date_of_birth", "pregnant")
    names = [name for name in PatientForm.Meta.fields if name not in in_heading]
    details = []
    for name in (*(_RECALL if with_recall else ()), *names):
        field: Any = Patient._meta.get_field(name)
        if value := getattr(patient, name):
            words = {True: _("Yes")} if value is True else dict(field.flatchoices)
            details.append((field.verbose_name, localize(words.get(value, value))))
    return details


@allow(*EVERYONE)
def add(request: SignedInRequest) -> HttpResponse:
    initial = {"identifier": request.GET.get("identifier"), "site": request.user.home_site}
    form = PatientForm(request.user, request.POST or None, initial=initial)
    if form.is_valid():
        try:
            patient = services.add_patient(request.user, **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, _("%(name)s was added.") % {"name": patient.full_name})
            back = request.GET.get("next", "")
            is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
            return redirect(back if is_ours else patient)
    context = {"form": form, "title": _("Add a person"), "cancel_url": reverse("patients:list")}
    return render(request, "patients/form.html", context)


@allow(*EVERYONE)
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user).unmerged(), pk=pk)
    record_look(request.user, "patient.viewed", patient=patient)
    title = _("Edit %(name)s") % {"name": patient.full_name}
    form = PatientForm(request.user, request.POST or None, instance=patient)
    if form.is_valid():
        # A new address loses the agreement, unless the box is still ticked when it is saved.
        stated = [*form.changed_data, *(["email_consent"] if "email" in form.changed_data else [])]
        changes = {name: form.cleaned_data[name] for name in stated}
        try:
            services.update_patient(request.user, patient, **changes)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, _("The details were saved."))
            return redirect(patient)
    context = {
        "form": form,
        "title": title,
        "window_title": _("Edit details"),
        "cancel_url": patient.get_absolute_url(),
    }
    return render(request, "patients/form.html", context)
