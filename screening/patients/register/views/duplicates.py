"""Look through likely duplicates, merge two records, and part them again."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.formats import localize
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.patients.models import Merge, Patient
from screening.patients.register import duplicates, merging
from screening.patients.register.columns import COLUMNS
from screening.patients.register.views.people import person_seen
from screening.ui.actions import go_back, reporting
from screening.ui.progress import Events, Finished, Progress, progress_response
from screening.ui.searching import AGAIN, searched


@allow(*MANAGERS)
def pairs(request: SignedInRequest) -> HttpResponseBase:
    if request.method == "POST":
        return progress_response(_search())
    found = duplicates.open_pairs(request.user).select_related("first", "second").order_by("-pk")
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    merges = Merge.objects.visible_to(request.user).filter(undone_at=None).order_by("-pk")
    context = {
        "page": page,
        "pairs": [(pair, duplicates.REASONS[pair.reason]) for pair in page],
        "merges": merges.select_related("kept", "retired", "merged_by")[:20],
    }
    return render(request, "register/duplicates.html", context)


def _search() -> Events:
    yield Progress(_("Looking through the register…"))
    duplicates.find_duplicates()
    yield Finished(url=reverse("register:duplicates"))


@allow(*MANAGERS)
@require_POST
def dismiss(request: SignedInRequest, pk: int) -> HttpResponse:
    duplicates.dismiss(
        get_object_or_404(duplicates.open_pairs(request.user), pk=pk), by=request.user
    )
    messages.success(request, _("They are recorded as two people."))
    return go_back(request, reverse("register:duplicates"))


@allow(*MANAGERS)
def merge_with(request: SignedInRequest, pk: int) -> HttpResponse:
    """Find the other record of someone whom the search for duplicates did not pair."""
    patient, text = person_seen(request, pk), searched(request)
    if request.method == "POST":
        return redirect(f"{request.path}?{AGAIN}")
    others = Patient.objects.visible_to(request.user).unmerged().exclude(pk=pk)
    found = others.search(text) if text else others.filter(date_of_birth=patient.date_of_birth)
    context = {"patient": patient, "text": text, "others": found[:50]}
    return render(request, "register/merge_with.html", context)


@allow(*MANAGERS)
def compare(request: SignedInRequest, pk: int, other: int) -> HttpResponse:
    both = [person_seen(request, pk), person_seen(request, other)]
    if request.POST.get("keep") in (str(pk), str(other)):
        kept, retired = both if request.POST["keep"] == str(pk) else both[::-1]
        with reporting(request, _("The records were merged. You can undo this below.")):
            merging.merge(kept, retired, by=request.user)
            return redirect("register:duplicates")
    rows = [
        (column.field.verbose_name, *values)
        for column in COLUMNS
        if any(values := [_shown(person, column.field) for person in both])
    ]
    rows.append((_("visits"), *(person.visits.count() for person in both)))
    return render(request, "register/compare.html", {"both": both, "rows": rows})


def _shown(person: Patient, field: Any) -> str:
    value = getattr(person, field.name)
    words = {True: _("Yes"), **dict(field.flatchoices)}
    return localize(words.get(value, value)) if value else ""


@allow(*MANAGERS)
@require_POST
def undo(request: SignedInRequest, pk: int) -> HttpResponse:
    done = get_object_or_404(Merge.objects.visible_to(request.user), pk=pk)
    with reporting(request, _("The merge was undone. Photographs taken since it are held.")):
        merging.undo_merge(done, by=request.user)
    return go_back(request, reverse("register:duplicates"))
