"""Erases a person. The audit log knows them only by a row number, and is left as it is."""

import re
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.db import connection, models, transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import User
from screening.audit.log import record
from screening.imaging import derivatives
from screening.imaging.models import Photograph
from screening.integrations.models import Turnaway
from screening.operations import stored
from screening.operations.batching import in_batches
from screening.operations.models import Discard
from screening.operations.people.holdings import Holdings, holdings, rows_of
from screening.patients.keys import fold_identifier
from screening.patients.models import Patient
from screening.patients.pathway import lock_patient
from screening.reports.models import Fact


class Reason(models.TextChoices):
    REQUEST = "request", _("The person asked for it")
    ERROR = "error", _("They were registered in error")
    RETENTION = "retention", _("The retention period has ended")


@transaction.atomic
def erase(patient: Patient, *, typed: str, reason: Reason, by: User | None) -> None:
    """`typed` confirms it: the person's ID. Call `delete_files` once this has been committed."""
    if fold_identifier(typed) != patient.identifier_key:
        raise ValidationError(gettext("That is not this person's ID. Nothing was erased."))
    lock_patient(patient.pk)
    if not Patient.objects.unmerged().filter(pk=patient.pk).exists():
        raise ValidationError(gettext("This record has been merged into another, or erased."))
    held = holdings(patient)
    held.pop(Fact, None)  # The statistics follow the audit log, and subtract these from their sums.
    Discard.objects.bulk_create(Discard(name=name) for name in set(_files(held)))
    own_id = rf"(^|[^a-z0-9]){re.escape(patient.identifier)}([^a-z0-9]|$)"
    held[Turnaway] = set(Turnaway.objects.filter(name__iregex=own_id).values_list("pk", flat=True))
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA secure_delete = ON")
    for model, keys in held.items():
        # Past every PROTECT. The database checks at commit that nothing points at what has gone.
        rows: Any
        for rows in rows_of(model, keys):
            rows._raw_delete(rows.db)
    counts = {"rows": sum(map(len, held.values())), "photographs": len(held.get(Photograph, ()))}
    for pk in sorted(held[Patient]):
        record(by, "patient.erased", patient=pk, target=None, reason=reason.value, **counts)


def delete_files() -> None:
    """Also a duty, which finishes what a crash or an outage cut short."""
    for discards in in_batches(Discard.objects.order_by("pk")):
        names = {discard.name for discard in discards}
        # The same picture may also be filed under someone else.
        for name in names - stored.still_named(names):
            default_storage.delete(name)
            if sha256 := stored.promised_digest(name):
                derivatives.forget(Photograph(sha256=sha256))
        Discard.objects.filter(pk__in=[discard.pk for discard in discards]).delete()


def _files(held: Holdings) -> Iterator[str]:
    for model, keys in held.items():
        for column in stored.file_columns(model):
            for rows in rows_of(model, keys):
                yield from filter(None, rows.values_list(column, flat=True))
