"""Drawn vessel trees, and pictures and analyses of them."""

from functools import cache

import cv2
import numpy as np

from analysis.field_of_view import FieldOfView
from analysis.result import Analysis, Modality, Verdict

FIELD = FieldOfView(511.5, 511.5, 512)
INSIDE = FIELD.mask(1024, 1024, 1024)


@cache
def tree(seed=0):
    """A read-only 1024 px map, 255 on vessels that branch out from a disc near the middle."""
    random = np.random.default_rng(seed)
    canvas = np.zeros((1024, 1024), np.uint8)

    def grow(start, heading, width):
        headings = heading + random.normal(0, 0.09, random.integers(14, 24)).cumsum()
        path = start + 7 * np.column_stack([np.cos(headings), np.sin(headings)]).cumsum(axis=0)
        points = np.vstack([start, path]).round().astype(np.int32)
        cv2.polylines(canvas, [points], False, 255, round(width))
        if width > 4:
            grow(path[-1], headings[-1] + random.uniform(0.1, 0.7), 0.75 * width)
            grow(path[-1], headings[-1] - random.uniform(0.1, 0.7), 0.75 * width)

    for heading in np.arange(7) * 2 * np.pi / 7 + random.uniform(0, 1):
        grow(np.array([480.0, 512.0]), heading, 9)
    canvas *= INSIDE
    canvas.flags.writeable = False
    return canvas


def grey_picture(vessels, *, bright):
    """(1024, 1024, 3) pixels: an angiogram if `bright`, or else a red-free photograph."""
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 12, vessels.shape), (0, 0), 1.5)
    lines = cv2.GaussianBlur(vessels / 255, (0, 0), 1.2)
    grey = (70 + 120 * lines if bright else 140 - 60 * lines) + noise
    return np.dstack([(grey.clip(0, 255) * INSIDE).astype(np.uint8)] * 3)


def analysis_of(vessels, **changes):
    values = {
        "engine": "classical",
        "model_version": "test",
        "width": 1024,
        "height": 1024,
        "modality": Modality.COLOUR,
        "verdict": Verdict.ABNORMAL,
        "reasons": (),
        "field_of_view": FIELD,
        "maps": {"vessels": vessels},
    }
    return Analysis(**values | changes)
