"""Letters waiting, batches to print, the outbox, and one letter."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Site
from screening.audit.log import record_look
from screening.followup.letters import emailing, posting
from screening.followup.letters.composing import RELATED, compose, letters_pdf
from screening.followup.letters.queue import sendable
from screening.followup.models import Channel, Letter, LetterKind, PrintBatch, Referral
from screening.followup.retrying import Delivery
from screening.followup.views.listing import page_of
from screening.ui.actions import go_back, reporting


def _pdf(name: str, letters: list[Letter]) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(False, f"{name}.pdf") or ""}
    return HttpResponse(letters_pdf(letters), content_type="application/pdf", headers=headers)


@allow(*MANAGERS)
def to_print(request: SignedInRequest) -> HttpResponse:
    user = request.user
    if (chosen := request.POST.get("site", "")).isdecimal():
        site = get_object_or_404(Site.objects.visible_to(user), pk=chosen)
        with reporting(request):
            return redirect("followup:batch", posting.make_batch(site, by=user).pk)
    waiting = posting.for_the_post(Letter.objects.visible_to(user))
    sites = waiting.values("patient__site", "patient__site__name").order_by("patient__site__name")
    counts = list(
        sites.annotate(
            total=Count("pk"),
            ready=Count("pk", ~posting.NO_ADDRESS),
            pressing=Count("pk", Q(urgent=True)),
        )
    )
    rows = waiting.select_related("patient__site__hospital").order_by("-urgent", "pk")
    batches = PrintBatch.objects.visible_to(user).select_related("site", "made_by").order_by("-pk")
    context = {
        "sites": counts,
        "without_hospital": Site.objects.visible_to(user).filter(hospital=None),
        "page": page_of(request, rows, sum(site["total"] for site in counts)),
        "unposted": batches.filter(posted_at=None),
        "posted": batches.exclude(posted_at=None)[:5],
        "batch_size": posting.BATCH_SIZE,
    }
    return render(request, "followup/letters.html", context)


def _batch(request: SignedInRequest, pk: int) -> PrintBatch:
    return get_object_or_404(PrintBatch.objects.visible_to(request.user), pk=pk)


@allow(*MANAGERS)
def batch(request: SignedInRequest, pk: int) -> HttpResponse:
    found = _batch(request, pk)
    if request.POST.get("do") == "post":
        with reporting(request, _("The batch is recorded as posted.")):
            posting.post_batch(found, by=request.user)
        return redirect("followup:letters")
    if request.POST.get("do") == "discard":
        with reporting(request, _("The batch's letters are waiting again.")):
            posting.discard_batch(found, by=request.user)
        return redirect("followup:letters")
    letters = found.letters.select_related("patient").order_by("-urgent", "pk")
    wanted = sendable(found.letters.all()).values("pk")
    context = {
        "batch": found,
        "page": page_of(request, letters),
        "stopped": [] if found.posted_at else letters.exclude(pk__in=wanted),
    }
    return render(request, "followup/batch.html", context)


@allow(*MANAGERS)
def batch_pdf(request: SignedInRequest, pk: int) -> HttpResponse:
    found = _batch(request, pk)
    letters = sendable(found.letters.all()).select_related(*RELATED).order_by("-urgent", "pk")
    if not letters:
        return redirect("followup:batch", pk)
    record_look(request.user, "batch.downloaded", target=found)
    return _pdf(f"letters-{pk}", list(letters))


@allow(*MANAGERS)
def outbox(request: SignedInRequest) -> HttpResponse:
    emails = Letter.objects.visible_to(request.user).unsent().filter(channel=Channel.EMAIL)
    if request.method == "POST":
        with reporting(request, _("The failed emails will be tried again.")):
            emailing.try_again(emails.filter(state=Delivery.FAILED), by=request.user)
        return redirect("followup:outbox")
    rows = emails.select_related("patient").order_by("state", "-urgent", "-attempts", "pk")
    context = {
        "page": page_of(request, rows),
        "any_failed": emails.filter(state=Delivery.FAILED).exists(),
    }
    return render(request, "followup/outbox.html", context)


def _worded(request: SignedInRequest, pk: int) -> tuple[Letter, bool]:
    """The letter, and whether it may still go. One that has not left is shown as it would."""
    letters = Letter.objects.visible_to(request.user)
    found = get_object_or_404(letters.select_related(*RELATED), pk=pk)
    record_look(request.user, "letter.viewed", patient=found.patient_id, target=found)
    may_go = sendable(letters.filter(pk=pk)).exists()
    if (may_go and found.batch is None) or (found.state == Delivery.SENT and not found.body):
        compose([found])
    return found, may_go


@allow(*MANAGERS)
def letter(request: SignedInRequest, pk: int) -> HttpResponse:
    found, may_go = _worded(request, pk)
    return render(request, "followup/letter.html", {"letter": found, "may_go": may_go})


@allow(*MANAGERS)
def letter_pdf(request: SignedInRequest, pk: int) -> HttpResponse:
    found, may_go = _worded(request, pk)
    if not may_go and found.state != Delivery.SENT:
        return redirect("followup:letter", pk)
    return _pdf(f"letter-{pk}", [found])


@allow(*MANAGERS)
@require_POST
def act(request: SignedInRequest, pk: int, action: str) -> HttpResponse:
    letters = Letter.objects.visible_to(request.user)
    found = get_object_or_404(letters, pk=pk)
    actions: dict[str, tuple[Callable[..., Any], str]] = {
        "posted": (posting.hand_over, _("The letter is recorded as posted.")),
        "told": (partial(posting.hand_over, channel=Channel.HAND), _("That is recorded.")),
        "post-instead": (posting.post_instead, _("The letter is now waiting to be printed.")),
        "retry": (
            lambda letter, by: emailing.try_again(letters.filter(pk=letter.pk), by=by),
            _("The email will be tried again."),
        ),
        "returned": (posting.mark_returned, _("The letter is recorded as returned.")),
        "again": (posting.send_again, _("A copy is waiting to be sent.")),
        "settled": (posting.settle_return, _("That is recorded.")),
    }
    if action not in actions:
        raise Http404
    service, done = actions[action]
    with reporting(request, done):
        service(found, by=request.user)
    return go_back(request, reverse("followup:letter", args=[pk]))


@allow(*MANAGERS)
def referral_letter(request: SignedInRequest, pk: int) -> HttpResponse:
    referral = get_object_or_404(Referral.objects.visible_to(request.user), pk=pk)
    if latest := referral.letters.filter(kind=LetterKind.REFERRAL).order_by("pk").last():
        return redirect("followup:letter", latest.pk)
    return redirect("followup:person", referral.patient_id)
