"""The normal structures of one retina, which the search for lesions must know and avoid."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from analysis.classical.disc import find_disc
from analysis.classical.fovea import find_fovea
from analysis.classical.network import Network
from analysis.classical.retina import DISC_RADIUS, SIDE, Plane, Retina
from analysis.classical.vessels import find_vessels
from analysis.result import Centring, Circle, Eye, Point

_SHORTEST_BRANCH = 60  # pixels


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Coordinates are the retina's. `vessels` holds probabilities."""

    retina: Retina
    vessels: Plane
    disc: Circle | None
    fovea: Point | None

    @classmethod
    def of(cls, retina: Retina, perceptron: Network, disc_judge: Network) -> "Anatomy":
        vessels = find_vessels(retina, perceptron)
        disc = find_disc(retina, vessels, disc_judge)
        return cls(retina, vessels, disc, find_fovea(retina, vessels, disc) if disc else None)

    @cached_property
    def tree(self) -> Plane:
        """Boolean: the long vessels, without the red lesions that the perceptron also takes."""
        _, labels, stats, _ = cv2.connectedComponentsWithStats((self.vessels >= 0.5).view(np.uint8))
        is_long = np.hypot(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT])
        is_long[0] = 0
        return np.asarray((is_long >= _SHORTEST_BRANCH)[labels])

    @cached_property
    def distance_to_tree(self) -> Plane:
        return np.minimum(cv2.distanceTransform((~self.tree).view(np.uint8), cv2.DIST_L2, 3), 50)

    @cached_property
    def searchable(self) -> Plane:
        """Boolean: the field with the disc cut out."""
        allowed = (self.retina.depth > 3).view(np.uint8)
        if self.disc:
            centre = round(self.disc.x), round(self.disc.y)
            cv2.circle(allowed, centre, round(1.15 * self.disc.radius), 0, cv2.FILLED)
        return allowed.view(np.bool_)

    @property
    def eye(self) -> Eye | None:
        """In an upright photograph of a right eye, the disc lies right of the fovea."""
        if not (self.disc and self.fovea):
            return None
        return "R" if self.disc.x > self.fovea.x else "L"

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
