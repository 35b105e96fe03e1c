"""Read person, eye and time from the name and folders of a file."""

from screening.imaging.names.guessing import guess
from screening.imaging.names.patterns import PatternError, compile_pattern, match
from screening.imaging.names.tokens import Named

__all__ = ["Named", "PatternError", "compile_pattern", "read"]


def read(path: str, pattern: str = "") -> Named:
    """A camera with a pattern is read by it alone: a name that breaks it says nothing."""
    return (match(pattern, path) or Named()) if pattern else guess(path)
