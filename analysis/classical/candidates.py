"""Pick the places that may be lesions, and describe each for a classifier.

A description is the same for a mirrored photograph, and nearly so for a turned one.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.anatomy import Anatomy
from analysis.classical.retina import DISC_RADIUS, Plane, smooth
from analysis.result import Circle, Point

_RADII = np.array([1.2, 2.2, 3.5, 5, 7, 10, 14, 20])
_DIRECTIONS = 24
_RANKS = [0, 2, 6, 12, 17, 21, 23]


def peaks(response: Plane, allowed: Plane, spacing: int, most: int) -> NDArray[np.intp]:
    """(N, 2) x and y of the highest positive local maxima."""
    highest = cv2.dilate(response, np.ones((2 * spacing + 1,) * 2, np.uint8))
    found = np.flatnonzero((response == highest) & (response > 0) & allowed)
    best = found[np.argsort(-response.ravel()[found], kind="stable")[:most]]
    return np.column_stack(np.divmod(best, response.shape[1])[::-1])


def describe(anatomy: Anatomy, places: NDArray[np.intp]) -> NDArray[np.float32]:
    """(N, features): the shape, colour and surroundings of each place."""
    retina = anatomy.retina
    xs, ys = places.T
    rings = _rings(retina.green, places)
    centre = retina.green[ys, xs]
    height = np.abs(centre - np.median(rings[:, 3:7], axis=(1, 2))) + 0.1
    profile = (rings - centre[:, None, None]) / height[:, None, None]
    columns = [
        np.arcsinh(2 * centre),
        np.log(height),
        np.log(height * retina.vessel_contrast),
        *np.arcsinh(_shape(profile)).T,
        *np.arcsinh(_waves(profile)).T,
        *_colour(anatomy, places, height),
        *_surroundings(anatomy, places, height),
    ]
    return np.column_stack(columns).astype(np.float32)


def _rings(plane: Plane, places: NDArray[np.intp]) -> NDArray[Any]:
    """(N, radii, directions) samples on circles round each place."""
    if not len(places):
        return np.empty((0, len(_RADII), _DIRECTIONS), np.float32)
    turns = np.exp(2j * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS)
    points = (places @ [1, 1j])[:, None] + np.outer(_RADII, turns).ravel()
    xs, ys = points.real.astype(np.float32), points.imag.astype(np.float32)
    samples = cv2.remap(plane, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return samples.reshape(len(places), len(_RADII), _DIRECTIONS)


def _shape(profile: NDArray[Any]) -> NDArray[Any]:
    """Ranked values of each ring, of rays and of lines: a lesion is closed, a vessel runs on."""
    rays = np.stack([profile[:, a:b].mean(axis=1) for a, b in ((1, 4), (2, 6), (4, 8))], axis=1)
    both = np.concatenate([profile[:, 1:4], rays], axis=1)
    lines = (both + np.roll(both, _DIRECTIONS // 2, axis=2)) / 2
    ranked = np.sort(np.concatenate([profile, rays], axis=1), axis=2)[..., _RANKS]
    return np.hstack([*ranked.swapaxes(0, 1), lines.min(axis=2), lines.max(axis=2)])


def _waves(profile: NDArray[Any]) -> NDArray[Any]:
    """How each inner ring varies once, twice and three times round: an end, a line, a fork."""
    waves = np.abs(np.fft.rfft(profile[:, :6], axis=2)[..., 1:4]) * 4 / _DIRECTIONS
    return np.hstack([*waves.swapaxes(0, 1)])


def _colour(anatomy: Anatomy, places: NDArray[np.intp], height: NDArray[Any]) -> list[Any]:
    """Red and blue contrast against green's. Dust is grey, blood is red and lipid is yellow."""
    xs, ys = places.T
    unit = height * anatomy.retina.vessel_contrast
    columns = []
    for plane in anatomy.retina.contrast:
        rings = _rings(plane, places)
        near, far = np.median(rings[:, 3], axis=1), np.median(rings[:, 6], axis=1)
        steps = plane[ys, xs] - near, rings[:, 1].mean(axis=1) - far
        columns += [np.arcsinh(2 * step / unit) for step in steps]
    return columns


def _surroundings(anatomy: Anatomy, places: NDArray[np.intp], height: NDArray[Any]) -> list[Any]:
    retina = anatomy.retina
    xs, ys = places.T
    fine = np.abs(retina.green - smooth(retina.green, 1.5))
    coarse = np.abs(smooth(retina.green, 1.5) - smooth(retina.green, 5))
    clear = (anatomy.distance_to_tree > 3).astype(np.float32)
    weight = smooth(clear, 16)[ys, xs] + 0.01
    noises = [smooth(band * clear, 16)[ys, xs] / weight + 1e-3 for band in (fine, coarse)]
    light = retina.background[..., 1]
    return [
        *(np.log(height / noise) for noise in noises),
        anatomy.vessels[ys, xs],
        *_rings(anatomy.vessels, places).mean(axis=2).T[1::2],
        np.log1p(anatomy.distance_to_tree[ys, xs]),
        weight,
        np.log((light[ys, xs] + 4) / (np.median(retina.sample(light)) + 4)),
        np.log1p(np.minimum(retina.depth[ys, xs], 60)),
        _remoteness(places, anatomy.disc),
        _remoteness(places, anatomy.fovea),
    ]


def _remoteness(places: NDArray[np.intp], mark: Circle | Point | None) -> NDArray[Any]:
    if mark is None:
        return np.ones(len(places))
    return np.asarray(np.tanh(np.hypot(*(places - (mark.x, mark.y)).T) / (2.5 * DISC_RADIUS)))
