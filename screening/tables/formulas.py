"""Keeps a spreadsheet from running a CSV cell as a formula, in a way that reading undoes."""

import re

_RUNS_AS_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run.

    Text that only looks guarded gets one too, so that `unguard` is an exact inverse.
    """
    return "'" + text if _RUNS_AS_FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Give back the text that `guard` was given."""
    return text[1:] if text[:1] == "'" and _RUNS_AS_FORMULA.match(text) else text
