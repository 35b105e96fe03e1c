"""Tokens, roles, sites, blinding and the rate limit."""

import pytest
import time_machine
from django.utils import timezone
from rest_framework.test import APIClient

from screening.accounts import tokens
from screening.accounts.models import ApiToken, Role
from screening.followup.models import Outcome, Referral
from screening.review.protocol import change_protocol
from tests.factories.intake import CameraFactory
from tests.factories.review import analysed_visit, grade_visit

LISTS = ["patients", "visits", "images", "results", "referrals", "cameras"]


def rows(api, name):
    return api.get(f"/api/v1/{name}/").json()["results"]


@pytest.fixture
def referred(ophthalmologist):
    visit = analysed_visit(camera=CameraFactory(), stored=True, verdict="abnormal")
    grade_visit(visit, ophthalmologist, 4)
    return visit


def test_only_a_live_token_opens_the_api(uploader, api_for, client_for):
    api = api_for(uploader)
    assert api.get("/api/v1/patients/").status_code == 200
    tokens.revoke(ApiToken.objects.get(), uploader)
    for client in (api, APIClient(), client_for(uploader)):
        assert client.get("/api/v1/patients/").status_code == 401


def test_another_site_sees_and_changes_nothing(referred, api_for, outsider, coordinator):
    theirs, ours = api_for(outsider), api_for(coordinator)
    image, referral = referred.photographs.first().pk, Referral.objects.get().pk
    for name in LISTS:
        assert rows(ours, name)
        assert rows(theirs, name) == []
    assert "entry" not in theirs.get("/api/v1/fhir/DiagnosticReport").json()
    for path in (
        f"patients/{referred.patient_id}/",
        f"visits/{referred.pk}/",
        f"images/{image}/",
        f"images/{image}/original/",
        f"images/{image}/pictures/thumbnail/",
        f"results/{Outcome.objects.get().pk}/",
        f"referrals/{referral}/",
        f"fhir/DiagnosticReport/visit-{referred.pk}",
        f"fhir/Observation/visit-{referred.pk}-R",
        f"fhir/Patient/{referred.patient_id}",
    ):
        assert ours.get(f"/api/v1/{path}").status_code == 200, path
        assert theirs.get(f"/api/v1/{path}").status_code == 404, path
    for write, path, body in (
        (theirs.patch, f"patients/{referred.patient_id}/", {"phone": "1"}),
        (theirs.patch, f"visits/{referred.pk}/", {"notes": "x"}),
        (theirs.post, "visits/", {"patient_id": referred.patient.identifier}),
        (theirs.post, f"referrals/{referral}/steps/", {"state": "sent"}),
    ):
        assert write(f"/api/v1/{path}", body, format="json").status_code == 404, path


def test_a_cameras_token_reads_no_grades(api_for, uploader):
    for path in ("results/", "referrals/", "fhir/DiagnosticReport"):
        assert api_for(uploader).get(f"/api/v1/{path}").status_code == 403


def test_a_blind_grader_sees_the_machines_result_only_after_grading(
    api_for, ophthalmologist, uploader
):
    visit = analysed_visit(sampled=True, verdict="abnormal", layers=["vessels"])
    api, url = api_for(ophthalmologist), f"/api/v1/images/{visit.photographs.first().pk}/"
    for image in (api.get(url).json(), *rows(api, "images")):
        assert (image["analysis"], image["layers"]) == (None, [])
    assert api.get(f"{url}layers/vessels/").status_code == 404
    assert api_for(uploader).get(url).json()["analysis"]["verdict"] == "abnormal"
    grade_visit(visit, ophthalmologist, 2)
    assert api.get(url).json()["analysis"]["verdict"] == "abnormal"


def test_a_second_grader_sees_no_referral_from_the_first(
    api_for, ophthalmologist, make_user, admin
):
    change_protocol(admin, arrangement="double")
    grade_visit(analysed_visit(), ophthalmologist, 4)
    second = api_for(make_user(Role.OPHTHALMOLOGIST))
    assert len(rows(api_for(admin), "referrals")) == 1
    assert rows(second, "referrals") == rows(second, "results") == []
    assert second.get(f"/api/v1/referrals/{Referral.objects.get().pk}/").status_code == 404


def test_the_limit_is_for_each_token_and_lapses(settings, api_for, uploader):
    assert settings.API_READS_PER_MINUTE > 100 * 60
    settings.API_READS_PER_MINUTE = 3
    api = api_for(uploader)
    answers = [api.get("/api/v1/sites/") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert api_for(uploader).get("/api/v1/sites/").status_code == 200
    assert api.post("/api/v1/patients/", {}, format="json").status_code == 400
    with time_machine.travel(timezone.now().timestamp() + int(answers[-1]["Retry-After"]) + 1):
        assert api.get("/api/v1/sites/").status_code == 200
