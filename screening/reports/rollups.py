"""The sums kept ready: for each, the columns that it tells apart besides month and site."""

from collections.abc import Collection
from typing import NamedTuple

from screening.reports.facts.row import DUE, GRADE, OFFER, PERSON, REFERRAL, VISIT

EQUITY = ("age", "sex", "ethnicity", "deprivation", "language", "diabetes_type")


class Rollup(NamedTuple):
    topic: str
    columns: tuple[str, ...]


_BY_GROUP = {
    "due": Rollup(DUE, ("previous", "offered", "attended")),
    "offer": Rollup(OFFER, ("previous", "attended")),
    "visit": Rollup(VISIT, ("previous", "weeks", "ungradable")),
    "referral": Rollup(REFERRAL, ("urgent", "weeks")),
}
_SOURCE = ("camera", "model_version")

ROLLUPS = {
    **_BY_GROUP,
    **{
        f"{name}.{group}": Rollup(topic, (*columns, group))
        for name, (topic, columns) in _BY_GROUP.items()
        for group in ("clinic", *EQUITY)
    },
    "person": Rollup(PERSON, ("screened",)),
    "machine": Rollup(VISIT, (*_SOURCE, "machine", "cleared", "final", "weight", "blind_weight")),
    "drift": Rollup(VISIT, (*_SOURCE, "score", "quality")),
    "photographer": Rollup(VISIT, ("staff", "ungradable", "retaken")),
    "grader": Rollup(GRADE, ("staff", "level", "final", "weight")),
    "pace": Rollup(GRADE, ("staff", "seconds")),
}


def covering(family: str, columns: Collection[str]) -> str | None:
    """The smallest rollup of this family that tells these columns apart."""
    for name, rollup in ROLLUPS.items():
        if name.partition(".")[0] == family and {*columns} <= {"month", "site", *rollup.columns}:
            return name
    return None
