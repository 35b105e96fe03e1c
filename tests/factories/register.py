"""Imports, clinics and failsafe lists, through the real services."""

import json
from datetime import time, timedelta

from django.utils import timezone

from screening.accounts.models import Site
from screening.followup.failsafe.desk import sheets
from screening.followup.recall.clinics import open_clinic
from screening.patients.models import RegisterImport
from screening.patients.register.importing import apply_plan
from screening.patients.register.plan import Plan
from screening.patients.register.sheet import Sheet
from tests.factories.intake import PatientFactory


def planned(content, *, order=None, encoding=None, **options):
    sheet = Sheet.read(content.encode() if isinstance(content, str) else content, encoding)
    plan = Plan(Site.objects.default(), **options)
    list(plan.compare(sheet, sheet.guess_mapping(), order))
    return plan


def imported(content, *, skip_refused=False, **options):
    plan = planned(content, **options)
    list(apply_plan(plan, RegisterImport(site=plan.site), skip_refused=skip_refused))
    return plan


def in_days(days):
    return timezone.localdate() + timedelta(days)


def person(**fields):
    """Someone who is due today and can be written to."""
    return PatientFactory(**{"due_on": in_days(0), "address": "1 High Street", **fields})


def slots(days=10, count=3, site=None, **more):
    site = site or Site.objects.default()
    options = {"place": "Town Hall", "first": time(9), "count": count, "minutes": 15, **more}
    return list(open_clinic(site, day=in_days(days), **options).slots.order_by("starts_at"))


def lists_of(user, patient, overdue=False):
    """The keys of the failsafe lists that the person is on."""
    return {
        key
        for key, sheet in sheets(user).items()
        for item in sheet.items(sheet.rows(sheet.overdue if overdue else None))
        if item.patient == patient
    }


def last_event(response):
    return json.loads(b"".join(response.streaming_content).splitlines()[-1])
