"""Puts a letter into words, and letters into a PDF."""

import unicodedata
from collections.abc import Iterable
from functools import cache, partial
from io import BytesIO
from typing import Any

from django.conf import settings
from django.utils import formats, timezone, translation
from django.utils.translation import gettext as _

from screening.followup.letters.facts import fact
from screening.followup.letters.recipients import recipient
from screening.followup.letters.wording import fill, wording_for
from screening.followup.models import Letter, LetterKind
from screening.followup.models.letters import TO_HOSPITAL
from screening.imaging import derivatives
from screening.imaging.models import Photograph
from screening.ui.typesetting import typeset

WORDS = ["language", "sent_to", "subject", "body"]
RELATED = (
    "patient__site__hospital",
    "appointment__slot__clinic",
    "appointment__invitation",
    "invitation",
    "visit",
    "outcome__grade",
    "referral__grade",
    "batch",
)
_PICTURE_SIDE = 1000  # about 300 dots an inch at half the page's width
_MOST_PICTURES = 12


def compose(letters: Iterable[Letter]) -> None:
    """Fill in each letter's `WORDS` from the register as it is now, without saving them."""
    wording = cache(wording_for)
    for letter in letters:
        words = wording(letter.kind, letter.patient.language if letter.to_person else "")
        with translation.override(words.locale):
            letter.language, letter.sent_to = words.locale, recipient(letter).postal
            letter.subject = " ".join(fill(words.subject, partial(fact, letter)).split())
            letter.body = fill(words.body, partial(fact, letter))


def letters_pdf(letters: list[Letter]) -> bytes:
    """Each composed letter from a new page, with the address where a window envelope shows it."""
    files: dict[str, bytes] = {}
    pages = []
    for letter in letters:
        with translation.override(letter.language or settings.LANGUAGE_CODE):
            pages.append(_page(letter, files))
    source = settings.ASSETS / "templates/followup/letters.typ"
    return typeset(source, {"title": _("Letters"), "letters": pages}, files)


def sender(letter: Letter) -> list[str]:
    site = letter.patient.site
    lines = [settings.PROGRAMME_NAME, site.name, *site.address.splitlines(), site.phone]
    return [line for line in lines if line]


def _page(letter: Letter, files: dict[str, bytes]) -> dict[str, Any]:
    dated = letter.batch.made_at if letter.batch else letter.sent_at
    paragraphs = [text.strip() for text in letter.body.split("\n\n") if text.strip()]
    return {
        "language": (letter.language or settings.LANGUAGE_CODE).partition("-")[0],
        "sender": sender(letter),
        "to": letter.sent_to.splitlines(),
        "date": formats.date_format(timezone.localdate(dated), "DATE_FORMAT"),
        "reference": _reference(letter),
        "urgent": _("Urgent") if letter.urgent else "",
        "subject": _directed(letter.subject),
        "paragraphs": [_directed(text) for text in paragraphs],
        "pictures": _pictures(letter, files) if letter.kind == LetterKind.REFERRAL else [],
    }


def _reference(letter: Letter) -> str:
    """At the foot of each sheet, since a referral's photographs may come loose."""
    number = _("Patient ID %s") % letter.patient.identifier
    return f"{letter.patient.full_name} · {number}" if letter.kind in TO_HOSPITAL else number


def _directed(text: str) -> dict[str, Any]:
    """A paragraph runs right to left if its first letter does, as Unicode has it."""
    kinds = (unicodedata.bidirectional(character) for character in text)
    first = next((kind for kind in kinds if kind in ("L", "R", "AL")), "L")
    return {"lines": text.splitlines(), "rtl": first != "L"}


def _pictures(letter: Letter, files: dict[str, bytes]) -> list[dict[str, str]]:
    """A photograph that cannot be read is named as such, and never holds up the referral."""
    from PIL import Image

    from analysis.reading import UnreadableError

    photographs = Photograph.objects.gradable().filter(visit=letter.visit)
    pictures = []
    for photograph in photographs.order_by("-field", "-eye", "pk")[:_MOST_PICTURES]:
        words = [photograph.get_eye_display(), photograph.get_field_display()]
        caption, name = ", ".join(filter(None, words)), f"{photograph.pk}.jpg"
        try:
            picture = Image.open(BytesIO(derivatives.picture(photograph, "display")))
        except (OSError, UnreadableError):
            caption, name = _("%s: the photograph could not be included.") % caption, ""
        else:
            picture.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
            picture.save(buffer := BytesIO(), "JPEG", quality=88)
            files[name] = buffer.getvalue()
        pictures.append({"file": name, "caption": caption})
    return pictures
