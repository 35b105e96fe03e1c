"""Photographs in which other software has failed to find the field."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from analysis.field_of_view import find_field_of_view
from tests.factories.files import retina

MARGIN = 120


def framed(pixels, colour=0):
    return np.pad(pixels, ((20, 20), (MARGIN, MARGIN), (0, 0)), constant_values=colour)


def dark():
    """A tenth of the light, fading further towards the rim, under a sensor's noise."""
    distance = np.hypot(*np.ogrid[-1:1:704j, -1:1:704j])
    dimmed = retina() * (0.1 * (1 - 0.6 * distance**4))[..., None]
    noise = np.random.default_rng(0).normal(3, 1, framed(retina()).shape)
    return np.clip(framed(dimmed) + noise, 0, 255).astype(np.uint8)


def white_border():
    return framed(np.where(retina().max(axis=2, keepdims=True) < 30, np.uint8(255), retina()), 255)


def lettered():
    picture = Image.fromarray(framed(retina()))
    for place in ((4, 4), (640, 690)):
        ImageDraw.Draw(picture).text(place, "EXAMPLE 004711 OS", "white", font_size=30)
    return np.asarray(picture)


@pytest.mark.parametrize("make", [dark, white_border, lettered])
def test_the_field_is_found(make):
    field = find_field_of_view(make())
    assert (field.x, field.y, field.radius) == pytest.approx((352 + MARGIN, 372, 348), abs=10)


def test_with_no_rim_in_sight_the_field_is_the_whole_picture():
    field = find_field_of_view(np.ascontiguousarray(retina()[152:552, 102:602]))
    assert (field.x, field.y, field.radius) == pytest.approx((250, 200, 320), abs=5)
