"""DICOM's rules for matching a query and shaping its answer (PS3.4, C.2.2.2)."""

from fnmatch import fnmatchcase
from itertools import zip_longest

from pydicom import DataElement, Dataset


def matches(query: Dataset, item: Dataset) -> bool:
    """A key that the item lacks is one that is not supported, and so excludes nothing."""
    return all(_match(asked, item[asked.tag]) for asked in query if asked.tag in item)


def asked_for(query: Dataset, item: Dataset) -> Dataset:
    """Exactly the keys of the query, empty where the item has no value."""
    answer = Dataset()
    for asked in query:
        if asked.tag not in item:
            answer.add_new(asked.tag, asked.VR, None)
        elif asked.VR == "SQ" and asked.value and len(asked.value[0]):
            inner = [asked_for(asked.value[0], each) for each in item[asked.tag].value]
            answer.add_new(asked.tag, "SQ", inner)
        else:
            answer.add(item[asked.tag])
    return answer


def _match(asked: DataElement, have: DataElement) -> bool:
    if asked.is_empty:
        return True
    if asked.VR == "SQ":
        return any(matches(asked.value[0], each) for each in have.value)
    wanted = asked.value if asked.VM > 1 else [asked.value]
    return any(_fits(str(one).strip(), str(have.value), have.VR) for one in wanted)


def _fits(wanted: str, value: str, kind: str) -> bool:
    if kind in ("DA", "TM") and wanted != "*":
        first, dash, last = (part.partition(".")[0] for part in wanted.partition("-"))
        last = last if dash else first
        return first <= value and value[: len(last)] <= last
    pattern = wanted.casefold().replace("[", "[[]")
    if kind == "PN":  # family name, given name and so on; one that is not asked for fits any
        parts = zip_longest(value.casefold().split("^"), pattern.split("^"), fillvalue="")
        if all(fnmatchcase(part, asked or "*") for part, asked in parts):
            return True
    return fnmatchcase(value.casefold(), pattern)
