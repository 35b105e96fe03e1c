import csv
import io
from datetime import date
from unittest import mock

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image

from analysis.vasculature.catalogue import FEATURE_NAMES
from screening.processing import trends, worker
from screening.processing.models import Analysis
from tests.factories import vessels
from tests.factories.files import retina, saved
from tests.factories.intake import PatientFactory, VisitFactory, arrive, work

pytestmark = pytest.mark.django_db


@pytest.fixture
def healthy_from_10_to_20():
    with mock.patch("analysis.vasculature.catalogue.healthy_range", return_value=(10, 20)):
        yield


def measured(patient, year, value, eye="R", **said):
    visit = VisitFactory(patient=patient, date=date(year, 1, 1))
    photograph = arrive(year + int(value), visit=visit, eye=eye, field="macula")
    work(features=dict.fromkeys(FEATURE_NAMES, value), **said)
    return photograph


def layer(client, photograph, name):
    return client.get(reverse("processing:layer", args=[photograph.pk, name]))


@pytest.mark.parametrize("modality", ["colour", "angiogram"])
def test_the_real_engine_gives_a_page_with_features_and_maps(client_for, uploader, modality):
    pixels = retina() if modality == "colour" else vessels.grey_picture(vessels.tree(), bright=True)
    photograph = arrive(saved(pixels, "JPEG", quality=95), visit=VisitFactory(), eye="L")
    worker.run_pending()
    client = client_for(uploader)
    page = client.get(photograph.get_absolute_url()).context
    assert page["analysis"].modality == modality
    assert [reading.feature.name for reading in page["readings"]] == list(FEATURE_NAMES)
    for name in ("vessels", "wavelet", "curvature"):
        drawn = Image.open(io.BytesIO(layer(client, photograph, name).content)).convert("RGBA")
        assert drawn.size == pixels.shape[:2]
        assert 0.01 < (np.asarray(drawn)[..., 3] > 0).mean() < 0.4


def test_a_dark_picture_is_unknown_and_asks_for_a_retake(client_for, uploader):
    photograph = arrive(saved(retina() // 25, "PNG"), visit=VisitFactory(), eye="L")
    worker.run_pending()
    assert Analysis.objects.get().verdict == "unknown"
    assert "Retake" in client_for(uploader).get(photograph.visit.get_absolute_url()).text


@pytest.mark.parametrize(("value", "standing"), [(5, "Below"), (15, ""), (25, "Above")])
def test_features_stand_against_the_healthy_range(
    client_for, uploader, healthy_from_10_to_20, value, standing
):
    photograph = measured(PatientFactory(), 2020, value)
    response = client_for(uploader).get(photograph.get_absolute_url())
    assert {reading.standing for reading in response.context["readings"]} == {standing}
    assert "10.00–20.00" in response.text and "nats" in response.text


def test_no_features_reads_as_not_measurable(client_for, uploader):
    photograph = arrive(visit=VisitFactory())
    work()
    assert "Not measurable" in client_for(uploader).get(photograph.get_absolute_url()).text


def test_trends_are_to_scale_and_keep_engines_apart(client_for, uploader, healthy_from_10_to_20):
    patient = PatientFactory()
    for year, value in (2021, 10), (2024, 20), (2022, 15):
        measured(patient, year, value)
    measured(patient, 2023, 90, engine="classical")
    measured(patient, 2025, 1, quality_problems=("blurred",))
    response = client_for(uploader).get(reverse("processing:features", args=[patient.pk]))
    learned, classical = response.context["all_series"]
    assert (len(learned.rows), len(classical.rows)) == (3, 1)
    chart = learned.charts[0]
    first, middle, last = chart.lines["R"]
    assert (first.x, last.x) == (trends.LEFT, trends.RIGHT)
    assert middle.x == pytest.approx(first.x + (last.x - first.x) / 3, abs=0.1)
    assert middle.y == pytest.approx((first.y + last.y) / 2, abs=0.1)
    assert chart.band == pytest.approx((last.y, first.y - last.y))


def test_exports_hold_only_the_sites_trusted_photographs(client_for, coordinator, outsider):
    patient = PatientFactory(identifier="007")
    measured(patient, 2020, 1.5)
    measured(patient, 2021, 2.5, eye="")

    def rows(user, url):
        text = b"".join(client_for(user).get(url).streaming_content).decode("utf-8-sig")
        return [
            (row["patient_id"], row["date"], row["area"])
            for row in csv.DictReader(io.StringIO(text))
        ]

    everyone = reverse("processing:export_all_features")
    one = reverse("processing:export_features", args=[patient.pk])
    assert rows(coordinator, everyone) == rows(coordinator, one) == [("007", "2020-01-01", "1.5")]
    assert rows(outsider, everyone) == []


def test_a_blind_grader_sees_nothing_of_the_machine(client_for, ophthalmologist, uploader):
    with mock.patch("screening.review.sampling.draw", return_value=0.0):
        maps = {"field_of_view": vessels.FIELD, "maps": {"vessels": vessels.tree()}}
        photograph = measured(PatientFactory(), 2020, 54321, verdict="abnormal", **maps)
    pages = {
        photograph.get_absolute_url(): "Abnormal",
        photograph.visit.get_absolute_url(): "Abnormal",
        reverse("processing:features", args=[photograph.patient_pk]): "54,321",
    }
    for user, sees in (uploader, True), (ophthalmologist, False):
        client = client_for(user)
        assert [word in client.get(url).text for url, word in pages.items()] == [sees] * 3
        assert (layer(client, photograph, "vessels").status_code == 200) is sees
