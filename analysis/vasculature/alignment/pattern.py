"""A photograph's vessel centrelines: all that alignment needs, in about 10 kB."""

import io
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.morphology import skeletonize

from analysis.field_of_view import FieldOfView
from analysis.result import MAP_THRESHOLD, Analysis
from analysis.vasculature.ridges import long_pieces

SIDE = 512

_LEAST_POINTS = 150
_MOST_POINTS = 20_000  # twice the densest tree; more is noise
_LEAST_PIECE = 20  # pixels
_LEAST_COHERENCE = 0.6  # mottling, scars and noise run no one way, as a vessel does
_CLEAR_POINTS = 1000  # a pattern with fewer may fail to match its own eye
_CLEAR_SHARE = 0.4  # of the map's centrelines must be coherent, or the rest are suspect too
_REACH = 25  # pixels from a vessel within which the retina counts as seen


@dataclass(frozen=True, eq=False)
class VesselPattern:
    """Points along the vessels, in pixels of the `SIDE`-pixel square round the field."""

    points: NDArray[np.int16]  # (N, 2): x, y
    angles: NDArray[np.uint8]  # (N,): direction across the vessel, in degrees from 0 to 179
    field: FieldOfView
    clear: bool  # plain enough, and with the disc in view, to match any such view of its eye

    @classmethod
    def of(cls, analysis: Analysis) -> Self | None:
        """The pattern in an analysed photograph, or None if it shows too few vessels."""
        if analysis.field_of_view is None or "vessels" not in analysis.maps:
            return None
        shows_disc = analysis.disc is not None
        return cls.from_map(analysis.maps["vessels"], analysis.field_of_view, shows_disc=shows_disc)

    @classmethod
    def from_map(
        cls, vessel_map: NDArray[np.uint8], field: FieldOfView, *, shows_disc: bool = True
    ) -> Self | None:
        """The pattern in a square vessel probability map, or None if it has too few vessels."""
        levels: NDArray[Any] = cv2.resize(vessel_map, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        vessels = long_pieces(levels >= MAP_THRESHOLD, _LEAST_PIECE)
        rows, columns = np.nonzero(skeletonize(vessels))  # type: ignore[no-untyped-call]
        angles, coherence = _directions(levels, rows, columns)
        kept = coherence >= _LEAST_COHERENCE
        if not _LEAST_POINTS <= kept.sum() <= _MOST_POINTS:
            return None
        points = np.column_stack([columns, rows]).astype(np.int16)[kept]
        clear = shows_disc and len(points) >= max(_CLEAR_POINTS, _CLEAR_SHARE * len(kept))
        return cls(points, angles[kept], field, clear)

    def to_bytes(self) -> bytes:
        """The pattern for storage. It identifies an eye, so guard it as a photograph is guarded."""
        stream = io.BytesIO()
        steps = np.diff(self.points, axis=0, prepend=np.int16(0)).T.copy()  # these compress better
        np.savez_compressed(
            stream, steps=steps, angles=self.angles, field=astuple(self.field), clear=self.clear
        )
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> Self:
        """The pattern that `to_bytes` stored."""
        with np.load(io.BytesIO(stored)) as saved:
            points = saved["steps"].T.cumsum(axis=0, dtype=np.int16)
            field = FieldOfView(*saved["field"].tolist())
            return cls(points, saved["angles"], field, bool(saved["clear"]))

    @cached_property
    def places(self) -> NDArray[np.float64]:
        """(N, 2) points, measured from the middle of the field."""
        return self.points.astype(np.float64) - (SIDE - 1) / 2

    @cached_property
    def normals(self) -> NDArray[np.float64]:
        """(N, 2) unit vectors across the vessel at each point."""
        radians = np.radians(self.angles.astype(np.float64))
        return np.column_stack([np.cos(radians), np.sin(radians)])

    def nearest(self, places: NDArray[np.float64]) -> NDArray[np.int32]:
        """The index of the point nearest each place, or -1 where no vessel is seen near it."""
        columns, rows = (places + SIDE / 2 + 1).clip(0, SIDE + 1).astype(np.intp).T
        return np.asarray(self._nearest[rows, columns])

    @cached_property
    def _nearest(self) -> NDArray[np.int32]:
        """`nearest` for every pixel, with a border of -1."""
        columns, rows = self.points.T
        empty = np.ones((SIDE, SIDE), np.uint8)
        empty[rows, columns] = 0
        distance, found = cv2.distanceTransformWithLabels(
            empty, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
        )
        labels = np.asarray(found, np.int32)
        index = np.zeros(len(rows) + 1, np.int32)
        index[labels[rows, columns]] = np.arange(len(rows))
        hull = np.zeros_like(empty)
        cv2.fillConvexPoly(hull, cv2.convexHull(self.points.astype(np.int32)), 1)
        seen = (distance <= _REACH) & (hull > 0)
        return np.pad(np.where(seen, index[labels], -1), 1, constant_values=-1)


def _directions(
    levels: NDArray[np.uint8], rows: NDArray[np.intp], columns: NDArray[np.intp]
) -> tuple[NDArray[np.uint8], NDArray[Any]]:
    """The direction in which the map changes most round each point, from its structure tensor,
    and how far that direction dominates, from 0 to 1."""
    smooth = cv2.GaussianBlur(levels.astype(np.float32), (0, 0), 1)
    dx, dy = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    cosine, sine, energy = (
        cv2.GaussianBlur(part, (0, 0), 3.5)[rows, columns]
        for part in (dx * dx - dy * dy, 2 * dx * dy, dx * dx + dy * dy)
    )
    angles = np.rint(np.degrees(np.arctan2(sine, cosine)) / 2) % 180
    return angles.astype(np.uint8), np.hypot(cosine, sine) / (energy + 1e-6)
