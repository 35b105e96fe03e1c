"""C-ECHO, C-STORE and the worklist's C-FIND, for listed cameras only."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.files.base import ContentFile
from django.db import connection
from django.utils.translation import gettext as _
from pydicom import Dataset, config, uid
from pynetdicom import AE, _config, evt
from pynetdicom.association import Association
from pynetdicom.events import Event
from pynetdicom.sop_class import (  # type: ignore[attr-defined]
    ModalityWorklistInformationFind,
    Verification,
)
from pynetdicom.transport import ThreadedAssociationServer

from analysis.reading import MAX_BYTES, Refusal, UnreadableError
from analysis.reading.dicom import PHOTOGRAPH_CLASSES
from screening.imaging.models import Camera, Source
from screening.integrations import turnaways
from screening.integrations.dicom import senders, worklist
from screening.integrations.models import Kind
from screening.integrations.running import A_VISIT, Trouble
from screening.processing import upload

logger = logging.getLogger(__name__)

# The first that a sender offers is taken, so lossy ones come last: none is asked to lose detail.
TRANSFER_SYNTAXES = [
    uid.ExplicitVRLittleEndian,
    uid.ImplicitVRLittleEndian,
    uid.JPEGLosslessSV1,
    uid.JPEGLossless,
    uid.JPEG2000Lossless,
    uid.RLELossless,
    uid.JPEGBaseline8Bit,
    uid.JPEG2000,
]
SUCCESS, PENDING, CANCELLED = 0x0000, 0xFF00, 0xFE00
NOT_AUTHORISED, OUT_OF_RESOURCES, UNREADABLE = 0x0124, 0xA700, 0xC000

_SENDER_NOT_KNOWN, _NOT_OUR_TITLE, _TRY_LATER = (1, 1, 3), (1, 1, 7), (2, 3, 1)
_HEADER_BYTES = 1_000_000


class Receiver:
    def __init__(self, host: str, port: int, title: str) -> None:
        self._host, self._port, self._title = host, port, title
        self.server: ThreadedAssociationServer | None = None

    def __str__(self) -> str:
        return f"{self._title} @ {self._host}:{self._port}"

    def listen(self) -> None:
        """Start answering, in threads of its own, unless it already is."""
        if self.server is None:
            handlers: list[Any] = [(evt.EVT_REQUESTED, _admit)]
            try:
                self.server = _entity(self._title).start_server(
                    (self._host, self._port), block=False, evt_handlers=handlers
                )
            except (OSError, OverflowError, ValueError) as error:
                raise Trouble(_("It cannot listen: %(cause)s") % {"cause": error}) from None

    def stop(self) -> None:
        if self.server:
            self.server.ae.shutdown()


def _entity(title: str) -> AE:
    # Both libraries would otherwise quote tags, which name people, in the log.
    _config.LOG_HANDLER_LEVEL = "none"
    _config.LOG_REQUEST_IDENTIFIERS = _config.LOG_RESPONSE_IDENTIFIERS = False
    config.settings.reading_validation_mode = config.IGNORE
    config.settings.writing_validation_mode = config.IGNORE
    for library in ("pydicom", "pynetdicom"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    entity = AE(title)
    entity.maximum_pdu_size = 2**20
    entity.maximum_associations = 20
    entity.add_supported_context(Verification)
    entity.add_supported_context(ModalityWorklistInformationFind)
    for kind in PHOTOGRAPH_CLASSES:
        entity.add_supported_context(kind, TRANSFER_SYNTAXES)
    return entity


def _admit(event: Event) -> None:
    """The library carries on if this raises, so every failure must end in a rejection."""
    association, rejection = event.assoc, _TRY_LATER
    try:
        with _database():
            request: Any = association.requestor.primitive
            sender = senders.Sender.at(request.calling_ae_title, association.requestor.address)
            if request.called_ae_title.strip().upper() != association.ae.ae_title.upper():
                rejection = _NOT_OUR_TITLE
                sender.turn_away(
                    _("it called the AE title %(title)s") % {"title": request.called_ae_title}
                )
            elif camera := sender.camera():
                sender.welcome()
                return Session(camera, sender).attach(association)
            else:
                rejection = _SENDER_NOT_KNOWN
                sender.turn_away(_("no camera in use has this AE title and address"))
    except Exception:
        logger.exception("A DICOM sender could not be checked")
    association.acse.send_reject(*rejection)
    association.kill()


class Session:
    """One association of one listed camera."""

    def __init__(self, camera: Camera, sender: senders.Sender) -> None:
        self._camera, self._sender = camera, sender
        self._bytes = self._stored = 0

    def attach(self, association: Association) -> None:
        association.bind(evt.EVT_DATA_RECV, self._count)
        association.bind(evt.EVT_C_STORE, self._store)
        association.bind(evt.EVT_C_FIND, self._find)

    def _count(self, event: Event) -> None:
        """An object is held in memory until it is whole, so one past the limit is cut off."""
        self._bytes += len(event.data)
        if self._bytes > MAX_BYTES + _HEADER_BYTES:
            self._bytes = 0
            event.assoc.abort()
            with _database():
                self._sender.turn_away(str(UnreadableError(Refusal.TOO_LARGE)), self._camera)

    def _store(self, event: Event) -> Dataset:
        self._bytes, self._stored = 0, self._stored + 1
        name = f"{event.file_meta.MediaStorageSOPInstanceUID}.dcm"
        try:
            with _database():
                return self._accept(ContentFile(event.encoded_dataset(), name), name)
        except Exception:
            logger.exception("A DICOM object could not be stored")
            return _status(OUT_OF_RESOURCES, "not stored: send it again")

    def _accept(self, file: "ContentFile[bytes]", name: str) -> Dataset:
        camera = self._camera
        if not self._still_listed():
            return _status(NOT_AUTHORISED, "this camera is no longer in use")
        bulk = self._stored > A_VISIT
        try:
            upload.accept(
                upload.Arrival(file, Source.DICOM, site=camera.site, camera=camera, bulk=bulk)
            )
        except upload.Refused as error:
            turnaways.note(Kind.DICOM, f"{camera}: {name}", error.cause, camera.site)
            ours = isinstance(error, upload.NotStored)
            return _status(OUT_OF_RESOURCES if ours else UNREADABLE, error.cause)
        turnaways.clear(Kind.DICOM, f"{camera}: {name}")
        return _status(SUCCESS)

    def _find(self, event: Event) -> Iterator[tuple[int | Dataset, Dataset | None]]:
        self._bytes = 0
        with _database():
            if not (self._still_listed() and self._sender.may_read_names(self._camera)):
                cause = _("the worklist needs the camera's IP address to be listed")
                self._sender.turn_away(cause, self._camera)
                yield _status(NOT_AUTHORISED, cause), None
                return
            answers = worklist.answer(self._camera, event.identifier)
        for answer in answers:
            if event.is_cancelled:
                yield CANCELLED, None
                return
            yield PENDING, answer

    def _still_listed(self) -> bool:
        """Some cameras keep one association open all day."""
        return self._sender.camera() == self._camera


def _status(code: int, comment: str = "") -> Dataset:
    status = Dataset()
    status.Status = code
    if comment:
        status.ErrorComment = comment.encode("ascii", "replace").decode()[:64]
    return status


@contextmanager
def _database() -> Iterator[None]:
    """Each association has its own threads, and nothing else would close their connections."""
    try:
        yield
    finally:
        connection.close()
