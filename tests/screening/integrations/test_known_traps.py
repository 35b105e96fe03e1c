"""Inputs that have broken other screening software, followed through the service."""

import io
import threading
from unittest import mock

import numpy as np
import pytest
from django.db import connection, transaction
from django.urls import reverse
from PIL import Image

from screening.processing import jobs, worker
from screening.processing.models import Analysis
from screening.review import claims
from screening.review.models import Grade
from tests.factories.files import exif, retina, saved
from tests.factories.intake import VisitFactory, arrive, work
from tests.factories.review import analysed_visit, case_of


def test_a_picture_with_no_field_is_unknown_and_goes_to_a_grader(ophthalmologist):
    photograph = arrive(saved(np.zeros((480, 640, 3), np.uint8), "JPEG"), visit=VisitFactory())
    worker.run_pending()
    line = Analysis.objects.get().line
    assert (line["verdict"], bool(line["reasons"])) == ("unknown", True)
    assert claims.claim_next(ophthalmologist).case.visit == photograph.visit


def test_the_overlay_of_a_rotated_jpeg_lies_on_what_is_shown(api_for, uploader):
    lopsided = np.pad(retina(), ((0, 0), (0, 256), (0, 0)))
    turned = saved(np.rot90(lopsided), "JPEG", quality=95, exif=exif(Orientation=6))
    url = f"/api/v1/images/{arrive(turned, eye='L', visit=VisitFactory()).pk}"
    worker.run_pending()
    shown, layer = (
        Image.open(io.BytesIO(api_for(uploader).get(f"{url}/{part}/").content))
        for part in ("pictures/display", "layers/vessels")
    )
    vessels = np.asarray(layer.convert("RGBA").resize(shown.size))[..., 3] > 0
    green = np.asarray(shown)[..., 1].astype(float)
    assert shown.size == (960, 704)
    assert not vessels[:, 704:].any()
    # Vessels are darker than their surroundings, so the layer must fit best where it lies.
    shifts = [(down, across) for down in (-6, 0, 6) for across in (-6, 0, 6)]
    assert min(shifts, key=lambda by: green[np.roll(vessels, by, (0, 1))].mean()) == (0, 0)


@pytest.mark.django_db(transaction=True)
def test_a_task_that_starts_before_its_row_commits_leaves_one_result():
    def early():
        done.append(worker.run_pending())
        connection.close()

    done, visit = [], VisitFactory()
    with mock.patch.object(jobs, "ring") as ring, transaction.atomic():
        arrive(visit=visit)
        thread = threading.Thread(target=early)
        thread.start(), thread.join()
        assert not ring.called
    assert (done, ring.call_count) == ([0], 1)
    assert (work(), work(), Analysis.objects.count()) == (1, 0, 1)


def test_a_grading_form_with_another_slot_or_role_is_refused(
    client_for, make_user, ophthalmologist, coordinator
):
    def submit(user, slot, /, **changed):
        said = {"R": "microaneurysms", "L": "microaneurysms", **changed}
        return client_for(user).post(reverse("review:submit", args=[slot.pk]), said)

    mine = claims.claim_case(ophthalmologist, case_of(analysed_visit()))
    theirs = claims.claim_case(make_user("ophthalmologist"), case_of(analysed_visit()))
    assert submit(ophthalmologist, theirs).status_code == 409
    assert submit(coordinator, mine, role="ophthalmologist").status_code == 403
    assert not Grade.objects.exists()
    submit(ophthalmologist, mine, kind="arbitration", slot=theirs.pk)
    assert list(Grade.objects.values_list("slot", "kind")) == [(mine.pk, "first")]
