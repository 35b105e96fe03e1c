"""Results are stored in English and translated by the page that shows them."""

import re
from collections.abc import Callable

_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def _(text: str) -> str:
    """Mark text for the translators. `{}` stands for a number."""
    return text


def translated(reason: str, gettext: Callable[[str], str], number: Callable[[str], str]) -> str:
    """A stored reason in the reader's language, with its numbers as the reader writes them."""
    pattern = _NUMBER.sub("{}", reason)
    translation = gettext(pattern)
    if translation == pattern:
        return gettext(reason)
    return translation.format(*map(number, _NUMBER.findall(reason)))
