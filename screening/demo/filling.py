"""Fills an empty programme with the demo."""

import secrets

from django.conf import settings
from django.db import connection, transaction

from screening.accounts.models import User
from screening.administration.models import StepTaken
from screening.audit import chain
from screening.demo.history.pool import Pool
from screening.demo.history.programme import generate
from screening.demo.present import add_loose_ends
from screening.patients.models import Patient
from screening.reports import counting

PEOPLE = 1800
MONTHS = 27  # two years of visits, after the first invitations went out
_SIGN_INS = {
    "coordinator": "what is overdue, recall and statistics",
    "ophthalmologist": "grading; ophthalmologist2 and 3 give second grades",
    "photographer": "today's clinic and uploads",
    "admin": "sites, cameras and users",
}


def is_empty() -> bool:
    return not (Patient.objects.exists() or User.objects.exists())


def fill(pool: Pool, people: int = PEOPLE) -> None:
    """All of it or none. The sign-ins go to `demo.txt` in the data folder."""
    password = "-".join(secrets.token_hex(2) for _ in range(4))
    lines = ["Every person in this programme is fictional. Sign in as:"]
    lines += [f"  {name:17}{password}   {work}" for name, work in _SIGN_INS.items()]
    with transaction.atomic():
        add_loose_ends(generate(people, pool, months=MONTHS, password=password))
        StepTaken.objects.bulk_create(
            StepTaken(url_name=step.url_name) for step in settings.SETUP_STEPS
        )
        connection.cursor().execute("ANALYZE")
        (settings.DATA_DIR / "demo.txt").write_text("\n".join(lines) + "\n")
    chain.seal(batches=people)
    counting.count_everyone()
