"""Turns the text of a cell into the value of a register's field."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date
from functools import cache

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from screening.patients.keys import fold_name
from screening.patients.models import DiabetesType, Sex, Status
from screening.patients.register.columns import Column
from screening.patients.register.status import years_after
from screening.tables.dates import Order, parse_date

Reader = Callable[[str], object]
"""Gives None for a cell that says nothing, and raises ValueError with the cause."""

_NOTHING = frozenset(["-", "--", "–", "—", "?", "n/a", "#n/a", "na", "null", "none", "unknown"])
_YES_OR_NO: dict[object, str] = {True: "yes, y, true, 1, si", False: "no, n, false, 0"}
_WORDS: dict[str, dict[object, str]] = {
    "sex": {
        Sex.FEMALE.value: "f, female, woman, mujer, femenino",
        Sex.MALE.value: "m, male, man, hombre, masculino",
        Sex.OTHER.value: "o, x, other, non binary, indeterminate, otro",
        None: "u, not known, not specified",
    },
    "diabetes_type": {
        DiabetesType.TYPE_1.value: "1, i, type 1, type i, t1, t1d, t1dm, dm1, tipo 1",
        DiabetesType.TYPE_2.value: "2, ii, type 2, type ii, t2, t2d, t2dm, dm2, tipo 2",
        DiabetesType.OTHER.value: "other, mody, lada, secondary, gestational, type 3c, otro",
        None: "not known, not specified",
    },
    "pregnant": _YES_OR_NO,
    "email_consent": _YES_OR_NO,
    "status": {
        Status.ELIGIBLE.value: "eligible, active, current, registered",
        Status.SUSPENDED.value: "suspended",
        Status.EXCLUDED.value: "excluded, opted out",
        Status.MOVED.value: "moved, moved away, left",
        Status.DIED.value: "died, dead, deceased",
    },
}
_PAST_DATES = ("date_of_birth", "diagnosed_on", "registered_on")
_ZERO_DECIMALS = re.compile(r"[.,]0+(?:[eE]\+?0+)?$")
_OLDEST_AGE = 130
_FURTHEST_YEARS = 5
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
# What other alphabets turn into when some program has read them as Western European.
_GARBLED = re.compile(r"[¡-©«-³µ¶¸¹»-¿×÷]|\b[À-ÿ]{4,}\b")
_MADE_DECIMAL = re.compile(r"\d+[.,]0")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ufffd]")


def reader_for(column: Column, order: Order, today: date) -> Reader:
    if column.is_date:
        return cache(_or_nothing(_date_reader(column, order, today)))
    if column.name in _WORDS:
        return cache(_or_nothing(_word_reader(_WORDS[column.name])))
    text = _text_reader(column)
    if column.name.endswith("email"):
        return _or_nothing(lambda cell: _email(text(cell)))
    if column.name == "patient_id":
        return lambda cell: _identifier(text(cell))
    if column.name in ("family_name", "given_name"):
        return lambda cell: _name(text(cell))
    return text


def _or_nothing(read: Reader) -> Reader:
    return lambda cell: None if cell.casefold() in _NOTHING else read(cell)


def _text_reader(column: Column) -> Callable[[str], str]:
    limit = column.field.max_length
    keeps_lines = column.field.get_internal_type() == "TextField"

    def read(cell: str) -> str:
        if _CONTROL.search(cell):
            raise ValueError(_("it holds a character that cannot be shown."))
        if len(cell) > limit:
            raise ValueError(_("it is longer than %d characters.") % limit)
        if column.name == "patient_id":
            return cell
        cell = unicodedata.normalize("NFC", cell)
        if keeps_lines:
            return "\n".join(" ".join(line.split()) for line in cell.splitlines())
        return " ".join(cell.split())

    return read


def _identifier(text: str) -> str:
    if _ROUNDED_BY_SPREADSHEET.fullmatch(text):
        raise ValueError(
            _("a spreadsheet has rounded the id to “%s”. Save that column as text.") % text
        )
    if _MADE_DECIMAL.fullmatch(text):
        raise ValueError(_("“%s” was saved as a number. Save that column as text.") % text)
    if text[0] in "=+-@" or "\n" in text:
        raise ValueError(_("an id is one line, and cannot start with =, +, - or @."))
    return text


def _name(text: str) -> str:
    if _GARBLED.search(text):
        raise ValueError(_("“%s” looks garbled. Name the file's encoding.") % text)
    return text


def _email(text: str) -> str:
    try:
        validate_email(text)
    except ValidationError:
        raise ValueError(_("“%s” is not an email address.") % text) from None
    return text


def _word_reader(meanings: dict[object, str]) -> Reader:
    values = {
        word.replace(" ", ""): value
        for value, words in meanings.items()
        for word in words.split(",")
    }
    usual = ", ".join(str(value) for value in meanings if value is not None)

    def read(cell: str) -> object:
        word = fold_name(_ZERO_DECIMALS.sub("", cell))
        word = word.replace("diabetes", "").replace("mellitus", "").replace(" ", "")
        if word not in values:
            raise ValueError(
                _("“%(text)s” is not one of: %(usual)s.") % {"text": cell[:40], "usual": usual}
            )
        return values[word]

    return read


def _date_reader(column: Column, order: Order, today: date) -> Reader:
    latest = today if column.name in _PAST_DATES else years_after(today, _FURTHEST_YEARS)

    def read(cell: str) -> date:
        day = parse_date(cell[:80], order, latest=latest)
        if day > latest:
            raise ValueError(
                _("“%(text)s” is after %(latest)s.") % {"text": cell, "latest": latest}
            )
        if day.year < today.year - _OLDEST_AGE:
            raise ValueError(_("“%s” is too long ago.") % cell)
        return day

    return read
