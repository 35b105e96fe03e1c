"""Where exudates may be: region growing, less the disc, sheen on vessels and the light pointer."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from analysis.classical.anatomy import Anatomy
from analysis.classical.candidates import peaks
from analysis.classical.retina import Plane, Retina, disk, smooth

_SIMILAR = 10  # grey levels between neighbours of one region
_SHEEN_REACH = 4  # pixels flooded from a vessel
_MOST_SHARP, _MOST_SOFT = 60, 10


def bright_candidates(anatomy: Anatomy) -> NDArray[np.intp]:
    """(N, 2) x and y: peaks of the grown regions, then pale patches too soft-edged to make one."""
    retina = anatomy.retina
    allowed = anatomy.searchable & ~light_pointer(retina)
    regions = remove_sheen(bright_regions(_grey_levels(retina)), anatomy)
    sharp = peaks(retina.green - smooth(retina.green, 4), regions & allowed, 3, _MOST_SHARP)
    soft = peaks(smooth(retina.green, 3) - smooth(retina.green, 12), allowed, 8, _MOST_SOFT)
    return np.vstack([sharp, soft])


def grow_regions(grey: NDArray[np.uint8]) -> NDArray[Any]:
    """Label the regions whose 4-neighbours differ by at most 10 grey levels.

    Growing recursively from every pixel is the same as labelling a grid of twice the size whose
    cells between pixels are open where the two are similar.
    """
    grid = np.zeros((2 * grey.shape[0] - 1, 2 * grey.shape[1] - 1), np.uint8)
    grid[::2, ::2] = 1
    grid[::2, 1::2] = cv2.absdiff(grey[:, 1:], grey[:, :-1]) <= _SIMILAR
    grid[1::2, ::2] = cv2.absdiff(grey[1:], grey[:-1]) <= _SIMILAR
    return cv2.connectedComponents(grid, connectivity=4)[1][::2, ::2]


def bright_regions(grey: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """The regions whose median lies above that of the background, which is the largest."""
    regions = grow_regions(grey)
    sizes = np.bincount(regions.ravel())
    background = sizes.argmax()
    above = grey > np.median(grey[regions == background]) + _SIMILAR
    is_bright = 2 * np.bincount(regions[above], minlength=len(sizes)) > sizes
    is_bright[background] = False
    return np.asarray(is_bright[regions])


def remove_sheen(bright: Plane, anatomy: Anatomy) -> Plane:
    """Flood from the vessels into the bright regions, and drop those that mostly go under.

    The flood is short, so that an exudate which merely touches a vessel stays.
    """
    count, regions = cv2.connectedComponents(bright.view(np.uint8))
    flooded = bright & (anatomy.distance_to_tree <= _SHEEN_REACH)
    sizes = np.bincount(regions[bright], minlength=count)
    is_sheen = np.bincount(regions[flooded], minlength=count) > 0.8 * sizes
    return np.asarray(bright & ~is_sheen[np.asarray(regions)])


def light_pointer(retina: Retina) -> Plane:
    """Boolean: lights and reflections, which add as much blue as green. Exudates are yellow."""
    gain = retina.colour - retina.background
    is_light = (gain[..., 2] > 40) & (gain[..., 2] > 1.15 * gain[..., 1])
    return cv2.dilate(is_light.view(np.uint8), disk(6)).view(np.bool_)


def _grey_levels(retina: Retina) -> NDArray[np.uint8]:
    """Even green, amplified until about a third of neighbours differ by more than 10 levels.

    A fixed gain would lose faint exudates in a dark photograph and shatter a noisy one.
    """
    steps = np.abs(retina.sample(cv2.Sobel(retina.green, -1, 1, 0, ksize=1))) / 2
    gain = _SIMILAR / max(0.02, float(np.percentile(steps, 70)))
    return np.asarray(np.clip(64 + gain * retina.green, 0, 255), np.uint8)
