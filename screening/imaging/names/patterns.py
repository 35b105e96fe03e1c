"""A camera's own way of naming files, such as `{id}_{name}_{date:DMY}_*_{eye}`."""

import re
from functools import lru_cache

from django.utils.translation import gettext as _

from screening.imaging.names import tokens
from screening.imaging.names.tokens import Named

_PLACEHOLDERS = {
    "id": r"[^/_]+?",
    "name": r"[^/]+?",
    "eye": "|".join(tokens.EYES),
    "field": "|".join(tokens.FIELDS),
    "date": tokens.DATE,
    "time": tokens.TIME,
}
_PIECE = re.compile(r"(\{[^{}]*\}|\*+)")
_MOST_WILDCARDS = 3  # each multiplies the time that a failed match takes
_LONGEST_NAME = 150
_WHOLE_WORD = r"(?<![^\W\d_])(?P<{name}>{body})(?![^\W\d_])"


class PatternError(ValueError):
    pass


@lru_cache(maxsize=64)
def compile_pattern(pattern: str) -> tuple[re.Pattern[str], str]:
    """The expression, and the order of its date."""
    expression, order, seen = "", "YMD", []
    for piece in _PIECE.split("/".join(tokens.parts(pattern))):
        name, _colon, option = piece[1:-1].partition(":")
        if piece.startswith("*"):
            expression += "[^/]*?"
        elif not _PIECE.fullmatch(piece):
            if set(piece) & set("{}"):
                raise PatternError(_("A brace is not closed."))
            expression += re.escape(piece)
        elif name not in _PLACEHOLDERS or name in seen:
            known = " ".join(f"{{{name}}}" for name in _PLACEHOLDERS)
            message = _("%(piece)s is unknown or repeated. Use each of %(known)s at most once.")
            raise PatternError(message % {"piece": piece, "known": known})
        elif option and (name != "date" or option.upper() not in tokens.DATE_ORDERS):
            raise PatternError(_("Write a date as {date:YMD}, {date:DMY} or {date:MDY}."))
        else:
            group = _WHOLE_WORD if name in ("eye", "field") else "(?P<{name}>{body})"
            expression += group.format(name=name, body=_PLACEHOLDERS[name])
            order = option.upper() or order
            seen.append(name)
    if "id" not in seen:
        raise PatternError(_("The pattern needs {id}."))
    if max(part.count("*") + part.count("{name}") for part in pattern.split("/")) > _MOST_WILDCARDS:
        raise PatternError(_("Use * and {name} at most three times in one name."))
    return re.compile(expression, re.IGNORECASE), order


def match(pattern: str, path: str) -> Named | None:
    """Match the end of the path: as many of its folders as the pattern has."""
    expression, order = compile_pattern(pattern)
    ending = "/".join(tokens.parts(path)[-len(tokens.parts(pattern)) :])
    found = expression.fullmatch(ending) if len(ending) <= _LONGEST_NAME else None
    if not found:
        return None
    said = {name: text.strip() for name, text in found.groupdict().items()}
    return Named(
        identifier=said["id"],
        name=said.get("name", "").replace("_", " "),
        eye=tokens.EYES.get(said.get("eye", "").casefold(), ""),
        field=tokens.FIELDS.get(said.get("field", "").casefold(), ""),
        taken_at=tokens.moment(tokens.read_date(said.get("date", ""), [order]), said.get("time")),
    )
