"""The field's circle, and the way between a photograph and its square."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.field_of_view import FieldOfView, find_field_of_view


def disc(width, height, x, y, radius):
    return cv2.circle(np.zeros((height, width, 3), np.uint8), (x, y), radius, (170, 90, 40), -1)


@settings(max_examples=25)
@given(st.integers(380, 520), st.integers(280, 320), st.integers(200, 370))
def test_the_circle_is_found_even_when_the_frame_cuts_it(x, y, radius):
    field = find_field_of_view(disc(900, 600, x, y, radius))
    assert (field.x, field.y, field.radius) == pytest.approx((x, y, radius), abs=4)


def test_a_shadow_that_bites_into_the_rim_does_not_move_the_circle():
    picture = cv2.circle(disc(800, 800, 400, 400, 380), (760, 400), 220, (0, 0, 0), -1)
    field = find_field_of_view(picture)
    assert (field.x, field.y, field.radius) == pytest.approx((400, 400, 380), abs=4)


def test_a_reduced_decode_gives_the_original_coordinates():
    field = find_field_of_view(disc(500, 400, 260, 200, 180), scale=4)
    assert (field.x, field.y, field.radius) == pytest.approx((1041.5, 801.5, 720), abs=6)


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_has_no_field(level):
    assert find_field_of_view(np.full((300, 300, 3), level, np.uint8)) is None


@pytest.mark.parametrize("side", [128, 512, 1024])
def test_a_mark_returns_to_its_place(side):
    field = FieldOfView(x=610, y=395, radius=420)
    picture = cv2.circle(np.zeros((800, 1200), np.uint8), (800, 250), 20, 255, -1)
    square = field.crop(picture, side)

    def centre(plane):
        moments = cv2.moments(plane)
        return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]

    assert field.to_original(*centre(square), side) == pytest.approx((800, 250), abs=0.5)
    assert centre(field.restore(square, 1200, 800)) == pytest.approx((800, 250), abs=0.5)
