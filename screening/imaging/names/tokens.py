"""The words, dates and times that cameras and people put in file names."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import PurePosixPath

EYES = {
    **dict.fromkeys(("od", "r", "re", "right"), "R"),
    **dict.fromkeys(("os", "oi", "l", "le", "left"), "L"),
}
FIELDS = {
    **dict.fromkeys(("macula", "macular", "mac", "fovea"), "macula"),
    **dict.fromkeys(("disc", "disk", "nasal", "onh"), "disc"),
    **dict.fromkeys(("anterior", "external"), "anterior"),
}
_DATE_ORDERS = {"YMD": "%Y%m%d", "DMY": "%d%m%Y", "MDY": "%m%d%Y"}
DATE_ORDERS = tuple(_DATE_ORDERS)
DATE = r"\d{4}[-._]\d\d[-._]\d\d|\d\d[-._]\d\d[-._]\d{4}|\d{8}"
TIME = r"\d\d[-._:]\d\d[-._:]\d\d|\d{6}"
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")


@dataclass(frozen=True)
class Named:
    """Empty where the name is silent or ambiguous. `rivals` are other tokens that could be ids."""

    identifier: str = ""
    name: str = ""
    eye: str = ""
    field: str = ""
    taken_at: datetime | None = None
    rivals: tuple[str, ...] = ()


def parts(path: str) -> list[str]:
    """Folders, outermost first, then the file's name; all without extensions."""
    return [_EXTENSION.sub("", part) for part in PurePosixPath(path.replace("\\", "/")).parts]


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def meanings(vocabulary: Mapping[str, str], tokens: Iterable[str]) -> set[str]:
    return {vocabulary[token] for token in tokens if token in vocabulary}


def read_date(text: str, orders: Iterable[str]) -> date | None:
    digits = re.sub(r"\D", "", text)
    for order in orders:
        with suppress(ValueError):
            day = datetime.strptime(digits, _DATE_ORDERS[order]).date()
            if 1990 <= day.year < 2100:
                return day
    return None


def moment(day: date | None, clock: str | None) -> datetime | None:
    """Midday stands in for a missing time, so that no time zone moves the day."""
    if day is None:
        return None
    with suppress(ValueError):
        return datetime.combine(day, time.fromisoformat(re.sub(r"\D", "", clock or "")))
    return datetime.combine(day, time(12))
