"""Pull a rough placement onto the vessels, and measure how well the two patterns then agree."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.vasculature.alignment.pattern import SIDE, VesselPattern

# Each round pairs points within a distance, in pixels, then fits this many terms for each axis. The
# quadratic terms follow the curve of the retina, which shows when the eye turns between fields.
_ROUNDS = ((8, 3), (6, 3), (5, 3), (5, 6), (4, 6), (3, 6), (3, 6), (2, 6), (2, 6))
_STIFFNESS = np.tile([0.01, 1, 1, 2, 2, 2], 2)  # resists changes that few vessels ask for
_SAMPLE = 1500
_PARALLEL = np.cos(np.radians(22))
_ON_VESSEL = 1.6  # pixels
_LEAST_PAIRS = 20
_CHANCE = 0.2  # the agreement that fitting finds between unrelated eyes


@dataclass(frozen=True)
class Match:
    """`matrix` is the (2, 3) affine transform nearest the fit, between the patterns' places."""

    matrix: NDArray[np.float64]
    agreement: float  # the share of the sparser pattern's points, where they overlap, that pair up
    overlap: float  # how many such points there are

    @property
    def evidence(self) -> float:
        """How far agreement exceeds chance, allowing for luck in a small overlap."""
        return float((self.agreement - _CHANCE) * np.sqrt(min(self.overlap, 1500)))


def refine(moving: VesselPattern, fixed: VesselPattern, rough: NDArray[np.float64]) -> Match | None:
    """Iterate closest points from a (2, 3) transform; None if too few vessels ever pair up."""
    terms = _terms(moving.places)
    normals = moving.normals @ rough[:, :2].T / np.hypot(*rough[0, :2])
    start = moving.places @ rough[:, :2].T + rough[:, 2]
    every = slice(None, None, len(terms) // _SAMPLE + 1)
    bend = np.zeros((2, 6))
    for reach, count in _ROUNDS:
        places = start[every] + terms[every] @ bend.T
        paired, partners = _pair(places, normals[every], fixed, reach)
        if len(paired) < _LEAST_PAIRS:
            return None
        across = fixed.normals[partners]
        gaps = ((fixed.places[partners] - start[every][paired]) * across).sum(axis=1)
        bend = _fit(terms[every][paired] * (np.arange(6) < count), across, gaps)
    return _measure(moving, fixed, start + terms @ bend.T, normals)


def _terms(places: NDArray[np.float64]) -> NDArray[np.float64]:
    x, y = (places / (SIDE / 2)).T
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])


def _pair(
    places: NDArray[np.float64], normals: NDArray[np.float64], fixed: VesselPattern, reach: float
) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """Which places lie within reach of a parallel vessel, and the index of that vessel's point."""
    partners = fixed.nearest(places)
    near = np.hypot(*(fixed.places[partners] - places).T) <= reach
    parallel = np.abs(np.einsum("ij,ij->i", fixed.normals[partners], normals)) >= _PARALLEL
    paired = np.flatnonzero((partners >= 0) & near & parallel)
    return paired, partners[paired]


def _fit(
    terms: NDArray[np.float64], across: NDArray[np.float64], gaps: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The (2, 6) displacement that closes the gaps across vessels; sliding along one is free."""
    design = np.hstack([terms * across[:, :1], terms * across[:, 1:]])
    solved = np.linalg.solve(design.T @ design + np.diag(_STIFFNESS * 0.1), design.T @ gaps)
    return np.asarray(solved, np.float64).reshape(2, 6)


def _measure(
    moving: VesselPattern,
    fixed: VesselPattern,
    places: NDArray[np.float64],
    normals: NDArray[np.float64],
) -> Match | None:
    paired, _ = _pair(places, normals, fixed, _ON_VESSEL)
    if len(paired) < _LEAST_PAIRS:
        return None
    sources = np.column_stack([moving.places[paired], np.ones(len(paired))])
    matrix = np.linalg.lstsq(sources, places[paired])[0].T.astype(np.float64)
    zoom = np.sqrt(abs(np.linalg.det(matrix[:, :2])))
    if zoom < 0.1:
        return None
    returned = (fixed.places - matrix[:, 2]) @ np.linalg.inv(matrix[:, :2]).T
    moving_seen = np.count_nonzero(fixed.nearest(places) >= 0)
    fixed_seen = np.count_nonzero(moving.nearest(returned) >= 0) / zoom
    overlap = float(max(min(moving_seen, fixed_seen), len(paired)))
    return Match(matrix, len(paired) / overlap, overlap * min(zoom, 1))
