"""Writes the audit log. Call these inside the transaction that makes the change.

`detail` can never be erased, so it holds field names and codes: no identity and no free text.
"""

import json
from collections.abc import Iterable
from datetime import timedelta
from itertools import islice
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Model
from django.utils import timezone

from screening.audit import signing
from screening.audit.models import Entry
from screening.config.bulk import insert_all

SAME_LOOK = timedelta(minutes=5)
BATCH = 2000


def record(
    user: Model | None,
    action: str,
    /,
    *,
    patient: Model | int | None = None,
    target: Model | None = None,
    **detail: Any,
) -> Entry:
    """Record a change. `user` is None when the system or a command made it."""
    entry = _signed(user, action, patient, target, _plain(detail))
    entry.save()
    return entry


def record_look(
    user: Model,
    action: str,
    /,
    *,
    patient: Model | int | None = None,
    target: Model | None = None,
    **detail: Any,
) -> None:
    """Record that someone saw a patient's data. Repeats within five minutes count as one look."""
    entry = _signed(user, action, patient, target, _plain(detail), is_look=True)
    recent = Entry.objects.filter(
        user_id=user.pk,
        at__gte=timezone.now() - SAME_LOOK,
        action=action,
        patient_pk=entry.patient_pk,
        target=entry.target,
    )
    if entry.detail not in recent.values_list("detail", flat=True):
        entry.save()


def record_looks(
    user: Model | None, action: str, patients: Iterable[int], /, **detail: Any
) -> None:
    """Record that someone saw a list of patients, leaving out those they have just seen in it."""
    plain = _plain(detail)
    people = iter(dict.fromkeys(patients))
    while some := list(islice(people, BATCH)):
        recent = Entry.objects.filter(
            patient_pk__in=some, at__gte=timezone.now() - SAME_LOOK, action=action
        ).values_list("patient_pk", "user_id", "detail")
        reader = user.pk if user else None
        seen = {pk for pk, by, said in recent if (by, said) == (reader, plain)}
        new = (pk for pk in some if pk not in seen)
        # A list, since an empty generator would still take SQLite's write lock.
        Entry.objects.bulk_create([_signed(user, action, pk, None, plain, True) for pk in new])


def record_many(
    user: Model | None, action: str, patients: Iterable[Model | int], /, **detail: Any
) -> None:
    """Record the same change to many patients."""
    plain = _plain(detail)
    entries = (_signed(user, action, patient, None, plain) for patient in patients)
    while batch := list(islice(entries, BATCH)):
        insert_all(batch)


def _plain(detail: dict[str, Any]) -> Any:
    return json.loads(json.dumps(detail, cls=DjangoJSONEncoder))


def _signed(
    user: Model | None,
    action: str,
    patient: Model | int | None,
    target: Model | None,
    detail: Any,
    is_look: bool = False,
) -> Entry:
    entry = Entry(
        user_id=user.pk if user else None,
        action=str(action),
        is_look=is_look,
        patient_pk=patient.pk if isinstance(patient, Model) else patient,
        target=f"{target._meta.label_lower}:{target.pk}" if target else "",
        detail=detail,
    )
    entry.signature = signing.sign(signing.content(entry))
    return entry
