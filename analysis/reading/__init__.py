"""The one reader of photographs. The content decides the format, never the name."""

from analysis.reading.photograph import Header, Photograph, Tags
from analysis.reading.reader import EXTENSIONS, Source, inspect, may_be_photograph, read
from analysis.reading.refusals import MAX_BYTES, MAX_PIXELS, Refusal, UnreadableError

__all__ = [
    "EXTENSIONS",
    "MAX_BYTES",
    "MAX_PIXELS",
    "Header",
    "Photograph",
    "Refusal",
    "Source",
    "Tags",
    "UnreadableError",
    "inspect",
    "may_be_photograph",
    "read",
]
