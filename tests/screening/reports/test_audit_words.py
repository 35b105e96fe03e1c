import ast
from pathlib import Path

from django.urls import reverse

import screening
from screening.audit.log import record
from screening.followup.models import ReferralState
from screening.followup.models.clinics import Attendance
from screening.reports.audit_words import ACTIONS

WRITERS = {"record", "record_look", "record_looks", "record_many"}


def codes_in_the_source():
    for path in Path(screening.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case ast.Call(ast.Name(name), [_, ast.Constant(code), *_]) if name in WRITERS:
                    yield code


def test_every_action_has_words():
    codes = {
        *codes_in_the_source(),
        *(f"referral.{state}" for state in ReferralState),
        *(f"appointment.{state}" for state in Attendance),
    }
    assert "grade.submitted" in codes
    assert codes - ACTIONS.keys() == set()


def test_the_log_is_read_in_the_readers_language(client_for, admin):
    record(admin, "protocol.changed")
    page = client_for(admin).get(reverse("audit:log"), headers={"Accept-Language": "es"})
    assert "Cambió el protocolo" in page.text
