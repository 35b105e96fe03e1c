"""Read person, eye and time from the name and folders of a file. Nothing here touches Django."""

from screening.imaging.names.guessing import guess
from screening.imaging.names.patterns import PatternError, compile_pattern, match
from screening.imaging.names.tokens import Named

__all__ = ["Named", "PatternError", "compile_pattern", "guess", "match"]
