"""Where a staged file would be filed, and what would hold it there."""

from __future__ import annotations

from dataclasses import asdict, replace
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from django.core.files.base import ContentFile

from screening.imaging.models import Source
from screening.processing import identity, upload
from screening.processing.identity import Claim
from screening.processing.models import BatchFile
from screening.processing.upload import Arrival, printable

if TYPE_CHECKING:
    from analysis.reading import Tags

PROPOSED = ["camera_id", "identifier", "stated_name", "eye", "field", "taken_at", "doubt"]


def arrival_of(row: BatchFile, content: bytes = b"") -> Arrival:
    batch = row.batch
    return Arrival(
        ContentFile(content),
        Source.BATCH,
        user=batch.confirmed_by or batch.created_by,
        site=batch.site,
        claim=Claim(row.identifier, row.stated_name, row.eye, row.field, row.taken_at),
        camera=row.camera,
        path=row.path,
        bulk=True,
        date_confirmed=row.date_confirmed,
    )


def propose(row: BatchFile) -> None:
    """Fill the row from the file's tags and name, unless a person has corrected it."""
    silent = replace(arrival_of(row), claim=Claim(), camera=row.batch.camera)
    row.camera, claim = upload.describe(silent, _tags(row), by_name=True)
    if not row.edited:
        row.identifier, row.stated_name = printable(claim.identifier)[:64], claim.name[:200]
        row.eye, row.field, row.taken_at = claim.eye, claim.field, claim.taken_at
    question(row)


def question(row: BatchFile) -> None:
    """Note why the file would be held, as far as can be told before it is analysed."""
    arrival, tags = arrival_of(row), _tags(row)
    register = arrival.register
    claim = identity.complete(arrival.claim, row.path, tags, row.camera, register, by_name=False)
    doubts = (
        *identity.doubts_about_person(register.identified_by(claim.identifier), claim, tags),
        *identity.doubts_about_eye(claim, tags),
        *(() if row.date_confirmed else identity.doubts_about_date(claim)),
    )
    row.doubt = printable(" ".join(detail for _reason, detail in doubts))[:500]


def storable(tags: Tags) -> dict[str, Any]:
    def plain(value: object) -> object:
        if isinstance(value, date):
            return value.isoformat()
        return printable(value) if isinstance(value, str) else value

    return {name: plain(value) for name, value in asdict(tags).items() if value}


def _tags(row: BatchFile) -> Tags:
    from analysis.reading import Tags

    values = dict(row.tags)
    for name, kind in (("date_of_birth", date), ("taken_at", datetime)):
        if name in values:
            values[name] = kind.fromisoformat(values[name])
    return Tags(**values)
