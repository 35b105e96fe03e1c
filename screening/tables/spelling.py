"""Notices text that was read as Western European but was written in another Windows code page.

Those pages put other letters on the same bytes, so "Dvořák" reads without error as "Dvoøák".
"""

import re

# Letters in places where Western spelling does not put them, beside what they would stand for.
_NOT_WESTERN = re.compile(
    r"""
    [ýðþÿ¹³¿¼¾£¯] | \w[ºª]\w | \bª\w\w                          # ı ğ ş ź ą ł ż ľ, đ ţ
    | è[aeiouáéík] | [aáo]è | iè(?![a-z]{2}) | \bè[^rv]         # č
    | ì\w | ù\w | ò[aeoáuýk] | \bï | ï[aáo]                     # ě ů ň ď
    | (?<!j)ø[eiuáéíì] | [aeiouáéí]ø\w                          # ř
    | iæ | æi | œ(?!u|il) | ñ(?![aeiouáéíóú])                   # ć ś ń
    | ã(?![eoi]|s?\b) | õ(?!e) | (?<![oa])û                     # ă ő ű ū
    | ê[bcgkpš] | [dlnrt]ë\b | [îâ]\b | î[bdrš]                 # ę ė ī ā
    | [À-ÿ]{4}                                                  # another alphabet
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"[A-Za-z\xa1-\xffŒœŠšŸŽž]{2,}")
_SHARE = 0.02  # a long Western list has a few rare spellings; another page has them throughout


def not_western(text: str) -> str | None:
    """A word which shows that the text is probably not Western European, if there is one."""
    words = dict.fromkeys(match[0] for match in _WORD.finditer(text) if not match[0].isascii())
    odd = [word for word in words if _NOT_WESTERN.search(word.lower())]
    return odd[0] if len(odd) > _SHARE * len(words) else None
