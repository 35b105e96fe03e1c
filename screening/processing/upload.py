"""The one way in. Page, batch, API, folder and DICOM receiver all call `accept`."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from errno import EDQUOT, ENOSPC
from http import HTTPStatus
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from analysis.wording import translated
from screening.accounts.models import Site, User
from screening.imaging import cameras, holds, originals
from screening.imaging.models import Camera, HoldReason, Photograph, Source
from screening.patients.keys import fold_identifier
from screening.patients.models import Eye, Patient, Visit
from screening.patients.models.patient import PatientQuerySet
from screening.patients.pathway import lock_patient, visit_changed
from screening.patients.services import open_visit
from screening.processing import identity, jobs, repeats
from screening.processing.identity import Claim, Doubt
from screening.processing.models import Priority

if TYPE_CHECKING:
    from analysis.reading import Header, Tags

logger = logging.getLogger(__name__)

_WORTH_A_GLANCE = 10**7  # bytes
_DATED_BY_FILE = (Source.BATCH, Source.FOLDER, Source.DICOM)


class Refused(Exception):
    """The file was not stored. The message names it and the cause."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name}: {cause}")
        self.cause = cause


class NotStored(Refused):
    """The fault is the service's, so the sender should keep the file and try again."""


@dataclass(frozen=True)
class Arrival:
    """A file, whose name may include folders, and whatever its sender states about it."""

    file: File[Any]
    source: str
    user: User | None = None
    site: Site | None = None
    visit: Visit | None = None
    patient: Patient | None = None
    claim: Claim = field(default_factory=Claim)
    camera: Camera | None = None
    path: str = ""
    bulk: bool = False
    date_confirmed: bool = False

    @property
    def name(self) -> str:
        return printable(self.path or self.file.name or "")

    @property
    def home(self) -> Site:
        """Where a photograph waits if its person is not found."""
        return self.site or (self.user.home_site if self.user else Site.objects.default())

    @property
    def register(self) -> PatientQuerySet:
        """The people it may be filed under: the sender's own."""
        if self.user:
            return Patient.objects.visible_to(self.user)
        return Patient.objects.filter(site=self.site) if self.site else Patient.objects.all()

    @property
    def cameras(self) -> list[Camera]:
        in_use = Camera.objects.filter(active=True)
        if self.user:
            return list(in_use.visible_to(self.user))
        return list(in_use.filter(site=self.site) if self.site else in_use)


@dataclass(frozen=True)
class Accepted:
    photograph: Photograph
    created: bool


@dataclass(frozen=True)
class Checked:
    """A file known to be a whole photograph."""

    content: File[bytes]
    header: Header
    sha256: str


def accept(arrival: Arrival) -> Accepted:
    """Store, file and queue a photograph, or raise `Refused`. On return it cannot be lost."""
    checked = check(arrival.file, arrival.name)
    with storing(arrival.name):
        originals.store(checked.sha256, checked.content)
    camera, claim = describe(arrival, checked.header.tags, by_name=arrival.source == Source.FOLDER)
    with transaction.atomic():
        patient = arrival.visit.patient if arrival.visit else arrival.patient
        if patient is None and claim.identifier:
            patient = arrival.register.identified_by(printable(claim.identifier))
        if patient:
            lock_patient(patient.pk)
        if earlier := _stored_before(checked.sha256, patient, arrival.home, claim):
            _question_eye(earlier, claim)
            return Accepted(earlier, created=False)
        return Accepted(_file(arrival, checked, camera, claim, patient), created=True)


def check(file: File[Any], name: str) -> Checked:
    from analysis import reading

    try:
        if file.size > reading.MAX_BYTES:
            raise reading.UnreadableError(reading.Refusal.TOO_LARGE)
        _refuse_by_first_bytes(file)
        file.seek(0)
        data = file.read()
        header = reading.inspect(data)
    except reading.UnreadableError as error:
        raise Refused(name, cause_of(error)) from None
    content = ContentFile(data)
    return Checked(content, header, originals.digest(content))


def _refuse_by_first_bytes(file: File[Any]) -> None:
    """A large file that is plainly no picture is not read into memory."""
    from analysis import reading

    if file.size > _WORTH_A_GLANCE:
        file.seek(0)
        try:
            reading.inspect(file.read(1024))
        except reading.UnreadableError as error:
            if error.refusal == reading.Refusal.NOT_AN_IMAGE:
                raise


def cause_of(error: Exception) -> str:
    """The reader's refusal, in the user's language."""
    from analysis import reading

    match error:
        case reading.UnreadableError(detail=str(name)) if name:
            return _(error.pattern).format(name)
    return translated(str(error), _, number_format)


def describe(arrival: Arrival, tags: Tags, *, by_name: bool) -> tuple[Camera | None, Claim]:
    """The camera, and the sender's word completed from the tags and the name."""
    camera = cameras.recognise(arrival.cameras, device_of(tags), arrival.name, arrival.camera)
    claim = identity.complete(
        arrival.claim, arrival.name, tags, camera, arrival.register, by_name=by_name
    )
    return camera, claim


def device_of(tags: Tags) -> dict[str, str]:
    signs = {sign: printable(getattr(tags, sign))[:100] for sign in cameras.SIGNS}
    return {sign: value for sign, value in signs.items() if value}


@contextmanager
def storing(name: str, unless: type[Exception] = Refused) -> Iterator[None]:
    """Turn any storage backend's failure into a refusal that says to try again."""
    try:
        yield
    except unless:
        raise
    except Exception as error:
        logger.error("A file could not be stored: %s", type(error).__name__)
        if _says_full(error):
            cause = _("not stored, because the storage is full. Keep the file and tell your admin")
        else:
            cause = _("not stored, because the storage cannot be reached. Try again shortly")
        raise NotStored(name, cause) from error


def _says_full(error: Exception) -> bool:
    """A disk says so with an errno, and a bucket in its response."""
    if isinstance(error, OSError):
        return error.errno in (ENOSPC, EDQUOT)
    response = getattr(error, "response", None) or {}
    return (
        response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        == HTTPStatus.INSUFFICIENT_STORAGE
        or response.get("Error", {}).get("Code") == "QuotaExceeded"
    )


def printable(text: str) -> str:
    """Names and tags can hold control characters and broken encodings that a database refuses."""
    return "".join(character for character in text if character.isprintable())


def _stored_before(
    sha256: str, patient: Patient | None, site: Site, claim: Claim
) -> Photograph | None:
    """This file as already filed for this person, or as already sent with this very ID."""
    copies = Photograph.objects.filter(sha256=sha256).order_by("pk")
    sent_alike = copies.filter(stated_identifier=_storable(claim.identifier))
    if patient is None:
        return sent_alike.filter(site=site).first()
    moved_since = sent_alike.exclude(stated_identifier="").exclude(visit=None)
    if fold_identifier(claim.identifier) != patient.identifier_key:  # filed against its own ID
        moved_since = moved_since.none()
    earlier = copies.filter(visit__patient=patient).first()
    return earlier or moved_since.filter(visit__patient__site=patient.site_id).first()


def _question_eye(earlier: Photograph, claim: Claim) -> None:
    """The same file sent as the other eye means that one of the two statements is wrong."""
    settled = earlier.set_aside_at or earlier.holds.filter(resolved_by__isnull=False).exists()
    if claim.eye and earlier.eye and claim.eye != earlier.eye and not settled:
        detail = _("The same file was sent again as: %(eye)s.") % {"eye": Eye(claim.eye).label}
        holds.place(earlier, HoldReason.EYE_MISMATCH, detail)
        if earlier.visit:
            visit_changed(earlier.visit)


def _file(
    arrival: Arrival, checked: Checked, camera: Camera | None, claim: Claim, patient: Patient | None
) -> Photograph:
    header = checked.header
    day, doubts_about_date = _day(arrival, claim)
    visit = arrival.visit or (open_visit(arrival.user, patient, day) if patient else None)
    photograph = Photograph.objects.create(
        visit=visit,
        site_id=visit.site_id if visit else arrival.home.pk,
        eye=claim.eye,
        field=claim.field,
        camera=camera,
        device=device_of(header.tags),
        taken_at=claim.taken_at,
        uploaded_by=arrival.user,
        source=arrival.source,
        stated_identifier=_storable(claim.identifier),
        file_name=PurePosixPath(arrival.name).name[-255:],
        original=originals.key(checked.sha256),
        sha256=checked.sha256,
        size=checked.content.size,
        format=header.format,
        width=header.width,
        height=header.height,
    )
    holds.audit(arrival.user, "photograph.received", photograph, source=str(arrival.source))
    for reason, detail in (
        *identity.doubts_about_person(patient, claim, header.tags),
        *identity.doubts_about_eye(claim, header.tags),
        *doubts_about_date,
    ):
        holds.place(photograph, reason, printable(detail))
    _hold_copies(photograph)
    jobs.queue(photograph, Priority.BULK if arrival.bulk else Priority.AT_CAMERA)
    if visit:
        visit_changed(visit)
    return photograph


def _day(arrival: Arrival, claim: Claim) -> tuple[date, list[Doubt]]:
    """A camera's clock picks the visit only where nobody says otherwise, and if it is credible."""
    today = timezone.localdate()
    if arrival.source not in _DATED_BY_FILE or arrival.date_confirmed:
        return min(timezone.localdate(arrival.claim.taken_at), today), []
    doubts = list(identity.doubts_about_date(claim))
    return today if doubts else timezone.localdate(claim.taken_at), doubts


def _hold_copies(photograph: Photograph) -> None:
    filed = Photograph.objects.current().filter(sha256=photograph.sha256, visit__isnull=False)
    if photograph.visit:
        for copy in filed.exclude(pk=photograph.pk):
            repeats.hold_both(photograph, copy)


def _storable(identifier: str) -> str:
    return printable(identifier)[:64]
