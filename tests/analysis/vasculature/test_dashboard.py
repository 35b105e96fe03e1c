"""Real pictures, from their arrival to the result page and the grader's queue."""

import pytest
from django.urls import reverse

from analysis.vasculature.catalogue import FEATURE_NAMES
from screening.processing import worker
from tests.factories.files import shared
from tests.factories.intake import VisitFactory, arrive
from tests.factories.review import analysed_visit

pytestmark = pytest.mark.django_db


def test_both_show_features_and_maps_and_the_proliferative_eye_comes_first(
    client_for, uploader, ophthalmologist, monkeypatch
):
    monkeypatch.setattr("screening.review.sampling.draw", lambda: 0.999)
    earlier = analysed_visit(verdict="abnormal", dr_grade=3)
    angiogram, proliferative = (
        arrive(shared(name).read_bytes(), visit=VisitFactory(), eye="L")
        for name in ("angiograms/images/with_np_With_NP0031.jpg", "idrid/images/test_IDRiD_001.jpg")
    )
    assert worker.run_pending() == 2

    client = client_for(uploader)
    for photograph, modality in (angiogram, "angiogram"), (proliferative, "colour"):
        response = client.get(photograph.get_absolute_url())
        assert response.context["analysis"].modality == modality
        assert [row.feature.name for row in response.context["readings"]] == list(FEATURE_NAMES)
        for name in ("vessels", "wavelet", "curvature", "new_vessels"):
            url = reverse("processing:layer", args=[photograph.pk, name])
            assert url in response.text
            assert client.get(url).content.startswith(b"\x89PNG")

    slots = client_for(ophthalmologist).get(reverse("review:queue")).context["slots"]
    assert [slot.case.visit for slot in slots] == [proliferative.visit, earlier, angiogram.visit]
