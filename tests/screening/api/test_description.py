"""The OpenAPI description is valid, and the API does what it says.

API_EXAMPLES raises the number of generated requests for each call.
"""

import os

import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.errors import FailureGroup
from schemathesis.specs.openapi import checks

from screening.accounts import tokens
from screening.api.schema import description
from screening.followup.models import Outcome, Referral
from tests.factories.review import analysed_visit, grade_visit

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]


def test_the_description_is_valid_and_complete(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yml")
    assert {"/api/v1/images/", "/api/v1/fhir/DiagnosticReport"} <= description()["paths"].keys()


@pytest.fixture
def application(db):
    """Django would close the test's connection after each request, as its own client knows."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_generated_requests_get_the_described_answers(application, admin, ophthalmologist):
    visit = analysed_visit(stored=True)
    grade_visit(visit, ophthalmologist, 4)
    real = {
        "patients": visit.patient_id,
        "visits": visit.pk,
        "images": visit.photographs.first().pk,
        "results": Outcome.objects.get().pk,
        "referrals": Referral.objects.get().pk,
    }
    headers = {"Authorization": f"Token {tokens.issue(admin, 'test')}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application, headers=headers)
    answered, failures = set(), {}

    @settings(
        max_examples=int(os.environ.get("API_EXAMPLES", 3)),
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(data=st.data())
    def check(cases, data):
        case = data.draw(cases)
        key = (case.path_parameters or {}).get("id")
        if isinstance(key, int) and key % 4 != 1:
            case.path_parameters["id"] = real.get(case.path.split("/")[3], visit.patient_id)
        try:
            answered.add(case.call_and_validate(headers=headers, checks=CHECKS).status_code)
        except FailureGroup as failure:
            failures.setdefault(case.operation.label, str(failure))

    for operation in schema.get_all_operations():
        check(st.one_of(operation.ok().as_strategy(mode) for mode in GenerationMode))
    assert not failures, "\n".join(failures.values())
    assert {200, 400, 404} <= answered
