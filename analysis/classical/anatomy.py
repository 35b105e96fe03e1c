"""The normal structures of one retina, which the search for lesions must know and avoid."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from analysis.classical.disc import find_disc
from analysis.classical.fovea import find_fovea
from analysis.classical.retina import DISC_RADIUS, SIDE, Plane, Retina
from analysis.classical.side import find_side
from analysis.classical.vessels import SURE, find_vessels
from analysis.classical.weights import AnatomyWeights
from analysis.result import Centring, Circle, Eye, Point

_SHORTEST_BRANCH = 60  # pixels


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Coordinates are the retina's. `vessels` holds probabilities."""

    retina: Retina
    vessels: Plane
    disc: Circle | None
    eye: Eye | None = None
    fovea: Point | None = None

    @classmethod
    def of(cls, retina: Retina, judges: AnatomyWeights) -> "Anatomy":
        vessels = find_vessels(retina, judges.vessels)
        disc = find_disc(retina, vessels, judges.disc)
        if disc is None or (eye := find_side(retina, vessels, disc, judges.side)) is None:
            return cls(retina, vessels, disc)
        return cls(retina, vessels, disc, eye, find_fovea(retina, vessels, disc, eye))

    @cached_property
    def tree(self) -> Plane:
        """Boolean: the long vessels, without the red lesions that the perceptron also takes."""
        _, labels, stats, _ = cv2.connectedComponentsWithStats(
            (self.vessels >= SURE).view(np.uint8)
        )
        is_long = np.hypot(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT])
        is_long[0] = 0
        return np.asarray((is_long >= _SHORTEST_BRANCH)[np.asarray(labels)])

    @cached_property
    def distance_to_tree(self) -> Plane:
        return np.minimum(cv2.distanceTransform((~self.tree).view(np.uint8), cv2.DIST_L2, 3), 50)

    @cached_property
    def searchable(self) -> Plane:
        """Boolean: the field with the disc cut out."""
        allowed = (self.retina.depth > 5).view(np.uint8)
        if self.disc:
            centre = round(self.disc.x), round(self.disc.y)
            cv2.circle(allowed, centre, round(1.15 * self.disc.radius), 0, cv2.FILLED)
        return allowed.view(np.bool_)

    @property
    def centring(self) -> Centring | None:
        if not self.disc:
            return None
        marks: dict[Centring, Circle | Point | None] = {"disc": self.disc, "macula": self.fovea}
        offsets = {
            name: np.hypot(mark.x - SIDE / 2, mark.y - SIDE / 2)
            for name, mark in marks.items()
            if mark
        }
        nearest = min(offsets, key=offsets.__getitem__)
        return nearest if offsets[nearest] < 3 * DISC_RADIUS else "other"
