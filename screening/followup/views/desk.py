"""The coordinator's home, and the failsafe lists behind it."""

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Site
from screening.followup.failsafe.desk import Sheet, needing_attention, sheets, worst
from screening.followup.failsafe.settings import set_list
from screening.followup.failsafe.tally import tallied_sheets
from screening.followup.forms import MOST_AT_ONCE, ListSettingForm
from screening.followup.letters.posting import for_the_post
from screening.followup.models import Digest, Letter
from screening.followup.recall.invitations import close_many_unanswered
from screening.followup.retrying import Delivery
from screening.followup.views.listing import download, page_of, wants_download
from screening.patients.models import Patient
from screening.patients.panels import render_panels
from screening.review.models import AutonomyChange
from screening.ui.progress import Events, Finished, Progress, progress_response

_WORST_SHOWN = 10


@allow(*MANAGERS)
def home(request: SignedInRequest) -> HttpResponse:
    user = request.user
    everything, counted_at = tallied_sheets(user)
    late = needing_attention(everything)
    withdrawals = AutonomyChange.objects.visible_to(user).unacknowledged()
    context = {
        "late": late,
        "counted_at": counted_at,
        "waiting": {
            sheet.definition.key.replace("-", "_"): sheet.counts.waiting for sheet in everything
        },
        "to_print": for_the_post(Letter.objects.visible_to(user)).count(),
        "without_hospital": Site.objects.visible_to(user).filter(hospital=None),
        "notices": render_panels(settings.HOME_NOTICES, request, user),
        "worst": worst(late, _WORST_SHOWN),
        "is_new": not late and not Patient.objects.visible_to(user).exists(),
        "failed_emails": Letter.objects.visible_to(user)
        .unsent()
        .filter(state=Delivery.FAILED)
        .count(),
        "digest": Digest.objects.filter(user=user).order_by("day").last(),
        "withdrawals": withdrawals.select_related("camera"),
    }
    return render(request, "followup/home.html", context)


@allow(*MANAGERS)
def lists(request: SignedInRequest) -> HttpResponse:
    everything, counted_at = tallied_sheets(request.user)
    return render(request, "followup/lists.html", {"sheets": everything, "counted_at": counted_at})


def _sheet(request: SignedInRequest, key: str) -> Sheet:
    if sheet := sheets(request.user).get(key):
        return sheet
    raise Http404


@allow(*MANAGERS)
def one_list(request: SignedInRequest, key: str) -> HttpResponseBase:
    sheet, only_overdue = _sheet(request, key), "overdue" in request.GET
    rows = sheet.rows(sheet.overdue if only_overdue else None)
    if wants_download(request):
        cells = (
            (item.patient, [item.detail, item.deadline, item.days_late, _("Yes") * item.urgent])
            for item in sheet.items(rows.iterator(2000))
        )
        header = [_("Detail"), _("Deadline"), _("Days late"), _("Urgent")]
        return download(request, key, header, cells)
    page = page_of(request, rows, sheet.counts.overdue if only_overdue else sheet.counts.waiting)
    context = {
        "sheet": sheet,
        "page": page,
        "items": list(sheet.items(page)),
        "only_overdue": only_overdue,
    }
    return render(request, "followup/list.html", context)


@allow(*MANAGERS)
def list_settings(request: SignedInRequest, key: str) -> HttpResponse:
    sheet, back = _sheet(request, key), reverse("followup:list", args=[key])
    initial = {"days": sheet.days, "owner": sheet.setting and sheet.setting.owner}
    form = ListSettingForm(request.POST if request.method == "POST" else None, initial=initial)
    intro = _("These hold at every site.")
    if sheet.definition.days is None:
        del form.fields["days"]
        intro += " " + _("The deadlines on this list follow from the grading protocol.")
    if form.is_valid():
        set_list(key, **{"days": None, **form.cleaned_data}, by=request.user)
        messages.success(request, _("The settings were saved."))
        return redirect(back)
    context = {"form": form, "title": sheet.definition.title, "intro": intro, "cancel_url": back}
    return render(request, "components/form_page.html", context)


@allow(*MANAGERS)
@require_POST
def close_overdue_offers(request: SignedInRequest) -> HttpResponseBase:
    return progress_response(_close_overdue_offers(request))


def _close_overdue_offers(request: SignedInRequest) -> Events:
    sheet = _sheet(request, "unanswered")
    offers, closed = list(sheet.rows(sheet.overdue)[:MOST_AT_ONCE]), 0
    for done, was_closed in enumerate(close_many_unanswered(offers, by=request.user), 1):
        closed += was_closed
        yield Progress(_("Closing offers…"), done, len(offers))
    text = ngettext("%d offer was closed.", "%d offers were closed.", closed) % closed
    if closed < len(offers):
        text += " " + _("The others stay open, because their letters have not reached them.")
    yield Finished.telling(request, text, reverse("followup:list", args=["unanswered"]))
