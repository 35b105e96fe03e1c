"""Compares the results with what the FHIR server has been told, and sends the difference."""

import hashlib
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.followup.models import Outcome
from screening.followup.retrying import Delivery, Withdrawn, deliver_due
from screening.integrations import results
from screening.integrations.fhir import bundles
from screening.integrations.fhir.server import TIMEOUT, Server, check_settings
from screening.integrations.models import Connection, Dispatch
from screening.integrations.results import Result, ResultStatus
from screening.patients.models import Patient

# A result is dated by the machine that decided it, and may commit some time after that.
_OVERLAP = timedelta(hours=6)
_BATCH = 1000
_BACKLOG_A_TURN = 50


def step(server: Server, connection: Connection) -> bool:
    """Queue what is new and send what is due. Returns whether anything went."""
    check_settings()
    queue_changes(max(connection.since, connection.checked_at - _OVERLAP))
    send = partial(_send, server)
    sent = deliver_due(Dispatch.objects.filter(backlog=False), send)
    earlier = Dispatch.objects.filter(state=Delivery.QUEUED, backlog=True)
    turn = list(earlier.order_by("next_attempt_at").values_list("pk", flat=True)[:_BACKLOG_A_TURN])
    return bool(sent + deliver_due(Dispatch.objects.filter(pk__in=turn), send))


def queue_changes(since: datetime) -> None:
    changed = results.changed_since(results.latest(results.every()), since)
    dispatched = Exists(Dispatch.objects.filter(outcome=OuterRef("pk")))
    regrading = Dispatch.objects.filter(status=ResultStatus.REGRADING).values("outcome")
    for outcomes in (
        changed.filter(~dispatched, superseded_at=None),
        changed.filter(superseded_at__isnull=False),
        results.latest(Outcome.objects.filter(pk__in=regrading)),
    ):
        for outcome in outcomes.select_related("visit__patient").order_by("pk"):
            _queue_if_changed(Result(outcome))


def person_changed(patient: Patient) -> None:
    """A corrected ID or birth date, or a merge, changes whom the reports already sent must name."""
    told = Dispatch.objects.filter(outcome__visit=OuterRef("visit"))
    theirs = results.latest(results.every()).filter(Exists(told), visit__patient=patient)
    for outcome in theirs.select_related("visit__patient"):
        _queue_if_changed(Result(outcome))


@transaction.atomic
def send_earlier(user: User, since: datetime) -> int:
    """Queue the user's sites' results from before the connection began, behind all new ones."""
    waiting = Dispatch.objects.filter(outcome=OuterRef("pk"), state=Delivery.QUEUED)
    standing = results.every().current().visible_to(user).filter(decided_at__gte=since)
    outcomes = standing.filter(~Exists(waiting)).select_related("visit__patient").iterator()
    count = 0
    while batch := [_dispatch(Result(one), backlog=True) for one in islice(outcomes, _BATCH)]:
        _replace(Dispatch.objects.filter(outcome__in=[row.outcome for row in batch]))
        count += len(Dispatch.objects.bulk_create(batch))
    record(user, "results.queued", since=since, count=count)
    return count


def _queue_if_changed(result: Result) -> None:
    report = results.having_key(results.every(), result.key)
    earlier = Dispatch.objects.filter(outcome__in=report)
    last, new = earlier.order_by("pk").last(), _dispatch(result)
    if last is None and not result.standing:
        return  # the server never heard of it, so there is nothing to take back
    if last and _version(last) == _version(new):
        return
    if last and last.state == Delivery.QUEUED and last.attempts:  # it may be on its way
        new.next_attempt_at = timezone.now() + timedelta(seconds=3 * TIMEOUT)
    with transaction.atomic():
        _replace(earlier)
        new.save()


def _dispatch(result: Result, backlog: bool = False) -> Dispatch:
    person = result.patient
    subject = hashlib.sha256(f"{person.identifier} {person.date_of_birth}".encode()).hexdigest()
    return Dispatch(
        outcome=result.outcome, status=result.status, subject=subject[:16], backlog=backlog
    )


def _version(dispatch: Dispatch) -> tuple[int, str, str]:
    return dispatch.outcome_id, dispatch.status, dispatch.subject


def _replace(earlier: QuerySet[Dispatch]) -> None:
    earlier.filter(state__in=[Delivery.QUEUED, Delivery.FAILED]).update(state=Delivery.CANCELLED)


def _send(server: Server, dispatch: Dispatch) -> None:
    """The result as it is now, so that a late retry can never bring back an old one."""
    result = Result(results.with_findings(Outcome.objects.all()).get(pk=dispatch.outcome_id))
    if result.status is ResultStatus.SUPERSEDED:
        raise Withdrawn(_("A later result replaces it."))
    server.transact(bundles.transaction(result))
    record(None, "result.sent", patient=result.patient, target=result.outcome, status=result.status)
