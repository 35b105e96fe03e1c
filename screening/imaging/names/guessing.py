"""Read a name for which no pattern is set. Whatever could mean two things is left empty."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from screening.imaging.names import tokens
from screening.imaging.names.tokens import Named

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|\d+(\.\d+){4,}", re.IGNORECASE)
_MOMENT = re.compile(
    rf"(?<![^\W_])(?P<date>{tokens.DATE})(?:[-_ T]?(?P<time>{tokens.TIME}))?(?![^\W_])"
)
_COUNTER = re.compile(r"(img|image|dsc[fn]?|im|photo|pic|scan|capture)-?\d+", re.IGNORECASE)
_EYE = "|".join(tokens.EYES)
_HYPHENATED_EYE = re.compile(rf"(?<=\d)[-.](?=({_EYE})(?![^\W_]))", re.IGNORECASE)
_ORDINARY_WORDS = (
    "color colour retina retinal fundus eye eyes image img photo photos patient id export copy"
    " clinic van day batch visit camera screening"
)
_NOT_NAMES = {*_ORDINARY_WORDS.split(), *tokens.EYES, *tokens.FIELDS}
_LONGEST_COUNTER = 3


@dataclass(frozen=True)
class _Part:
    """A file's or folder's name: the tokens before its date, and those after."""

    before: list[str]
    after: list[str]
    taken_at: datetime | None

    @property
    def numbers(self) -> list[str]:
        return [token for token in self.before if _could_be_id(token)]

    @property
    def name(self) -> str:
        """Words count as a person's name only in the known shapes, which all end in a date."""
        names = [
            token
            for token in self.before
            if not _has_digit(token) and token.casefold() not in _NOT_NAMES
        ]
        return " ".join(names) if self.taken_at else ""


def guess(path: str) -> Named:
    nearest_first = [_split(part) for part in reversed(tokens.parts(path))]
    if not nearest_first:
        return Named()
    file, *folders = nearest_first
    owner, identifier, rivals = _identify(file, folders)
    words = [
        tokens.words(" ".join(token for token in part.before + part.after if token != identifier))
        for part in nearest_first
    ]
    return Named(
        identifier=identifier,
        name=owner.name if identifier else "",
        eye=_agreed(tokens.EYES, words),
        field=_agreed(tokens.FIELDS, words[:1]),
        taken_at=next((part.taken_at for part in nearest_first if part.taken_at), None),
        rivals=rivals,
    )


def _split(text: str) -> _Part:
    """The last date wins: an earlier one is an id that looks like a date, or a date of birth."""
    text = _UUID.sub("", text)
    for found in reversed(list(_MOMENT.finditer(text))):
        if day := tokens.read_date(found["date"], ("YMD", "DMY")):
            before, after = _tokens(text[: found.start()]), _tokens(text[found.end() :])
            return _Part(before, after, tokens.moment(day, found["time"]))
    return _Part(_tokens(text), [], None)


def _tokens(text: str) -> list[str]:
    pieces = re.split(r"[_\s,^()]+", _HYPHENATED_EYE.sub("_", text))
    return [token for piece in pieces if (token := piece.strip("-."))]


def _identify(file: _Part, folders: Sequence[_Part]) -> tuple[_Part, str, tuple[str, ...]]:
    """The id leads the file's name, unless that is only a count within a person's folder."""
    leading = file.before[0] if file.before and _could_be_id(file.before[0]) else ""
    folder = next((folder for folder in folders if folder.numbers), None)
    if folder is None:
        return file, leading, ()
    counts = leading.isdigit() and len(leading) <= _LONGEST_COUNTER
    personal = len(folder.numbers) == 1 and (
        bool(folder.name) or (len(folder.before) == 1 and len(folder.numbers[0]) > _LONGEST_COUNTER)
    )
    if personal and (not leading or leading == folder.numbers[0]):
        return folder, folder.numbers[0], ()
    if personal and counts and (folder.name or folder.numbers[0].isdigit()):
        return folder, folder.numbers[0], ()
    return file, leading, tuple(folder.numbers) if personal else ()


def _agreed(vocabulary: Mapping[str, str], parts: Sequence[list[str]]) -> str:
    found = tokens.meanings(vocabulary, (word for words in parts for word in words))
    return found.pop() if len(found) == 1 else ""


def _could_be_id(token: str) -> bool:
    return _has_digit(token) and not _COUNTER.fullmatch(token)


def _has_digit(token: str) -> bool:
    return any(character.isdigit() for character in token)
