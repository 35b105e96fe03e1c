"""Who is due, inviting them, and one person's recall."""

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.scoping import scoped
from screening.followup.forms import MOST_AT_ONCE, DueFilter, InviteForm
from screening.followup.models import Invitation, Obligation, Slot
from screening.followup.recall import invitations
from screening.followup.recall.due import kind_for, to_invite
from screening.followup.views.listing import download_people, page_of, wants_download
from screening.patients.models import Patient
from screening.patients.register.views.people import person_seen
from screening.ui.actions import go_back, reporting
from screening.ui.progress import Events, Finished, Progress, progress_response

_MOST_COUNTED = 1000


@allow(*MANAGERS)
def due(request: SignedInRequest) -> HttpResponseBase:
    filters = DueFilter(request.GET)
    filters.is_valid()
    chosen = filters.cleaned_data
    people = to_invite(timezone.localdate(), chosen.get("kind") or None, chosen.get("due_by"))
    if clinic := chosen.get("clinic"):
        people = people.filter(clinic__icontains=clinic)
    people = scoped(people, request.user).order_by("due_on", "pk")
    if wants_download(request):
        return download_people(request, "to-invite", people)
    slots = invitations.slots_with_notice().visible_to(request.user)
    places = list(
        slots.order_by("clinic__place").values_list("clinic__place", flat=True).distinct()
    )
    if request.method == "POST":
        return progress_response(_invite(request, InviteForm(places, request.POST), people, slots))
    # Counting everyone due in a large programme takes longer than the rest of the page.
    page = page_of(request, people, people[:_MOST_COUNTED].count())
    context = {
        "filters": filters,
        "page": page,
        "invite": InviteForm(places, initial={"count": min(page.paginator.count, 500)}),
        "uncounted": page.paginator.count == _MOST_COUNTED,
        "has_slots": bool(places),
    }
    return render(request, "followup/due.html", context)


def _invite(
    request: SignedInRequest, form: InviteForm, people: QuerySet[Patient], slots: QuerySet[Slot]
) -> Events:
    back = request.get_full_path()
    if not form.is_valid():
        text = _("Nobody was invited. Give a number from 1 to %d, and a place that has free slots.")
        yield Finished.telling(request, text % MOST_AT_ONCE, back, failed=True)
        return
    offer, invited = form.cleaned_data["offer"], 0
    if offer.startswith("at:"):
        slots = slots.filter(clinic__place=offer.removeprefix("at:"))
    chosen = list(people[: form.cleaned_data["count"]])
    steps = invitations.invite_many(
        chosen, by=request.user, slots=None if offer == "open" else slots
    )
    for done, was_invited in enumerate(steps, 1):
        invited += was_invited
        yield Progress(_("Inviting…"), done, len(chosen))
    text = ngettext("%d person was invited.", "%d people were invited.", invited) % invited
    if invited < len(chosen):
        text += " " + _("The others are still listed, because no slot of their kind was free.")
    if invited:
        back = reverse("followup:letters")
    yield Finished.telling(request, text, back, failed=not invited)


@allow(*MANAGERS)
def person(request: SignedInRequest, pk: int) -> HttpResponse:
    patient = person_seen(request, pk)
    offers = list(patient.invitations.order_by("-pk"))
    context = {
        "patient": patient,
        "may_be_called": kind_for(patient) is not None,
        "offers": offers,
        "open_offer": next((offer for offer in offers if offer.closed_on is None), None),
        "appointments": patient.appointments.select_related("slot__clinic").order_by("-pk"),
        "booked": patient.appointments.all().booked().select_related("slot__clinic").first(),
        "letters": patient.letters.order_by("-pk"),
        "owed": Obligation.objects.open().filter(patient=patient).order_by("due_on"),
        "statuses": patient.status_changes.select_related("author").order_by("-pk"),
        "dues": patient.due_changes.order_by("-pk"),
        "merges": patient.merges.filter(undone_at=None).select_related("retired", "merged_by"),
        "today": timezone.localdate(),
    }
    return render(request, "followup/person.html", context)


@allow(*MANAGERS)
@require_POST
def invite(request: SignedInRequest, pk: int) -> HttpResponse:
    patient = person_seen(request, pk)
    with reporting(request, _("%s was invited to book.") % patient.full_name):
        invitations.invite(patient, by=request.user)
    return go_back(request, reverse("followup:person", args=[pk]))


@allow(*MANAGERS)
@require_POST
def no_answer(request: SignedInRequest, pk: int) -> HttpResponse:
    offer = get_object_or_404(Invitation.objects.visible_to(request.user), pk=pk)
    first, second = _("%s is sent a second offer."), _("%s has now missed two offers.")
    with reporting(request, (first if offer.offer == 1 else second) % offer.patient.full_name):
        invitations.close_unanswered(offer, by=request.user)
    return go_back(request, reverse("followup:person", args=[offer.patient_id]))
