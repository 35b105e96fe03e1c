"""Any number of different eyes, made by bending scikit-image's public-domain photograph."""

import cv2
import numpy as np

from tests.factories.files import retina, saved

SMALL = 448


def picture(number, side=SMALL, mark=b""):
    """A JPEG: a right eye for an even number, and a left one for an odd."""
    random = np.random.default_rng(number)
    bends = random.normal(0, side / 70, (9, 9, 2)).astype(np.float32)
    bends[[0, -1]] = bends[:, [0, -1]] = 0
    grid = np.dstack(np.meshgrid(*[np.arange(side, dtype=np.float32)] * 2))
    places = grid + cv2.resize(bends, (side, side), interpolation=cv2.INTER_CUBIC)
    pixels = cv2.remap(retina(side), places, None, cv2.INTER_LINEAR)
    return saved(pixels if number % 2 else pixels[:, ::-1], "JPEG", quality=92, comment=mark)
