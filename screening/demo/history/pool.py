"""The analysed pictures that the fictional visits share."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from random import Random

from screening.demo.history.writer import Row
from screening.imaging.models import Photograph, State
from screening.processing.models import Analysis
from screening.protocols.findings import Eye, Sign, View, typical_signs

SHOTS = (("R", "macula"), ("R", "disc"), ("L", "macula"), ("L", "disc"))


class Look(StrEnum):
    """What a picture shows."""

    HEALTHY = "healthy"
    MILD = "mild"
    MACULOPATHY = "maculopathy"
    FAINT = "faint"  # referable, but easily missed
    MODERATE = "moderate"
    SEVERE = "severe"
    PROLIFERATIVE = "proliferative"
    POOR = "poor"


BY_GRADE = (Look.HEALTHY, Look.MILD, Look.MODERATE, Look.SEVERE, Look.PROLIFERATIVE)
FINDINGS = {look: Eye(signs=typical_signs(icdr)) for icdr, look in enumerate(BY_GRADE)} | {
    Look.MACULOPATHY: Eye(signs=frozenset({Sign.MICROANEURYSMS, Sign.EXUDATE_NEAR_FOVEA})),
    Look.FAINT: Eye(signs=frozenset({Sign.HAEMORRHAGES})),
    Look.POOR: Eye(View.UNGRADABLE),
}


@dataclass(frozen=True, eq=False)
class Picture:
    """`file` and `result` are the columns of its Photograph and its Analysis."""

    look: Look
    eye: str
    field: str
    file: Row
    result: Row

    @cached_property
    def photograph(self) -> Photograph:
        """Unsaved, for the rules that judge a visit by its photographs."""
        photograph = Photograph(eye=self.eye, field=self.field, state=State.DONE)
        photograph.analysis = Analysis(**self.result)
        return photograph


class Pool:
    """`shots` are those of `SHOTS` that it has a healthy picture for; a visit takes each."""

    def __init__(self, pictures: Iterable[Picture]) -> None:
        self._pictures: dict[tuple[Look, str, str], list[Picture]] = defaultdict(list)
        for picture in pictures:
            self._pictures[picture.look, picture.eye, picture.field].append(picture)
        self.shots = [shot for shot in SHOTS if self._pictures[Look.HEALTHY, *shot]]

    @property
    def model_version(self) -> str:
        return str(self._pictures[Look.HEALTHY, *SHOTS[0]][0].result["model_version"])

    def pick(self, random: Random, look: Look, eye: str, field: str) -> Picture:
        """A healthy one stands in where there is none with this look."""
        pictures = self._pictures[look, eye, field] or self._pictures[Look.HEALTHY, eye, field]
        return random.choice(pictures)
