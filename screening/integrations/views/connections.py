"""Whether each connection works, and what needs a person."""

from datetime import datetime, time

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render, resolve_url
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role, User
from screening.audit.log import record, record_looks
from screening.followup import retrying
from screening.followup.retrying import Delivery
from screening.integrations.fhir import outbox
from screening.integrations.forms import EarlierResultsForm
from screening.integrations.models import Connection, Dispatch, Kind, Turnaway

_SHOWN = 50
_VARIABLES = {
    Kind.FOLDER: "SIGHTLINE_WATCH_FOLDER",
    Kind.DICOM: "SIGHTLINE_DICOM_PORT",
    Kind.FHIR: "SIGHTLINE_FHIR_URL",
}


@allow(*MANAGERS)
def connections(request: SignedInRequest) -> HttpResponse:
    running = Connection.objects.in_bulk()
    unsent = Dispatch.objects.visible_to(request.user).unsent()
    stuck = unsent.exclude(last_error="").select_related("outcome__patient").order_by("state", "pk")
    page = Paginator(stuck, _SHOWN).get_page(request.GET.get("page"))
    record_looks(request.user, "patient.listed", [row.outcome.patient_id for row in page])
    turned_away = Turnaway.objects.visible_to(request.user)
    context = {
        "connections": [(kind, running.get(kind), _VARIABLES[kind]) for kind in Kind],
        "sends_results": Kind.FHIR in running,
        "waiting": unsent.filter(state=Delivery.QUEUED).count(),
        "stuck": page,
        "turned_away": turned_away.order_by("-at")[:_SHOWN],
        "turned_away_count": turned_away.count(),
        "is_admin": request.user.role == Role.ADMIN,
    }
    return render(request, "integrations/connections.html", context)


@allow(*MANAGERS)
@require_POST
@transaction.atomic
def send_again(request: SignedInRequest) -> HttpResponse:
    stuck = Dispatch.objects.visible_to(request.user).unsent().exclude(last_error="")
    count = sum(map(retrying.retry, stuck))
    record(request.user, "results.retried", count=count)
    _say_queued(request, count)
    return redirect("integrations:connections")


@allow(*MANAGERS)
@require_POST
@transaction.atomic
def told_otherwise(request: SignedInRequest) -> HttpResponse:
    """For a person whom the record system will never hold."""
    failed = Dispatch.objects.visible_to(request.user).filter(state=Delivery.FAILED)
    for dispatch in failed.filter(pk__in=_keys(request, "dispatch")).select_related("outcome"):
        dispatch.state, outcome = Delivery.CANCELLED, dispatch.outcome
        dispatch.save(update_fields=["state"])
        record(request.user, "result.told_otherwise", patient=outcome.patient_id, target=outcome)
    return redirect("integrations:connections")


@allow(*MANAGERS)
def send_earlier(request: SignedInRequest) -> HttpResponse:
    form = EarlierResultsForm(request.POST or None)
    if not Connection.objects.filter(kind=Kind.FHIR).exists():
        messages.info(request, _("No FHIR server is connected."))
    elif form.is_valid():
        since = timezone.make_aware(datetime.combine(form.cleaned_data["since"], time.min))
        _say_queued(request, outbox.send_earlier(request.user, since))
    else:
        context = {
            "form": form,
            "title": _("Send earlier results"),
            "intro": _("They follow any new results. One that the server has already is replaced."),
            "submit": _("Send"),
            "cancel_url": resolve_url("integrations:connections"),
        }
        return render(request, "components/form_page.html", context)
    return redirect("integrations:connections")


@allow(*MANAGERS)
@require_POST
@transaction.atomic
def dismiss(request: SignedInRequest) -> HttpResponse:
    """Only the rows that were on the page, so that none goes unseen."""
    shown = _keys(request, "shown")
    count = Turnaway.objects.visible_to(request.user).filter(pk__in=shown).delete()[0]
    record(request.user, "turnaways.dismissed", count=count)
    return redirect("integrations:connections")


@allow(Role.ADMIN)
@require_POST
@transaction.atomic
def forget(request: SignedInRequest) -> HttpResponse:
    """For a connection that was switched off on purpose, and would otherwise stay as stopped."""
    kind = request.POST.get("kind", "")
    connection = get_object_or_404(Connection, kind=kind if kind in Kind.values else None)
    if connection.silent:
        record(request.user, "connection.forgotten", kind=kind)
        connection.delete()
    return redirect("integrations:connections")


def notice(request: SignedInRequest, user: User) -> str:
    """For the coordinator's home."""
    context = {
        "down": [row for row in Connection.objects.all() if row.problem or row.silent],
        "failed": Dispatch.objects.visible_to(user).filter(state=Delivery.FAILED).count(),
        "turned_away": Turnaway.objects.visible_to(user).count(),
    }
    return render_to_string("integrations/notice.html", context) if any(context.values()) else ""


def _keys(request: SignedInRequest, name: str) -> list[str]:
    return [key for key in request.POST.getlist(name) if key.isdecimal() and len(key) < 18]


def _say_queued(request: SignedInRequest, count: int) -> None:
    text = ngettext("%(count)s result will be sent.", "%(count)s results will be sent.", count)
    messages.success(request, text % {"count": count})
