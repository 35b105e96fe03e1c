"""Stores a small fictional programme for this version: `python -m tests.stored.make`.

Run it once for each release. Earlier releases' files stay, and are never made again.
"""

import hashlib
import json
import os
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.faults.pictures import picture

EXPECTED = "expected.json"
_PEOPLE = 60
_GRADES = (0, 0, 2, 4)

# What a later version must still be able to say, however it has come to store it.
_FACTS = {
    "patients.Patient": "identifier family_name given_name date_of_birth status due_on",
    "patients.Visit": "patient__identifier date",
    "imaging.Photograph": "visit eye sha256",
    "processing.Analysis": "photograph verdict dr_grade model_version",
    "review.Grade": "case__visit grader__username icdr referable action submitted_at",
    "followup.Outcome": "visit action due_on",
    "followup.Referral": "visit urgency state",
    "followup.Obligation": "visit kind due_on closed_at",
    "followup.Appointment": "patient__identifier state slot__starts_at",
    "followup.Letter": "patient__identifier kind state body",
    "accounts.User": "username role password",
}


def summary():
    """Each kind of fact: how many there are, and their hash."""
    from django.apps import apps

    found = {}
    for label, columns in _FACTS.items():
        rows = list(apps.get_model(label).objects.order_by("pk").values_list(*columns.split()))
        found[label] = [
            len(rows),
            hashlib.sha256(json.dumps(rows, default=str).encode()).hexdigest(),
        ]
    return found


def make(folder):
    from tests.stack.service import Programme

    environment = Programme(folder).environment
    os.environ.clear()
    os.environ.update(environment, SIGHTLINE_TIME_ZONE="UTC")
    from screening.cli.setup import open_programme

    open_programme()
    from screening.demo import filling, pictures
    from screening.operations.archive.backup import back_up
    from screening.operations.people import erasure
    from screening.patients.models import Patient
    from screening.processing.models import Analysis

    filling.fill(pictures.from_folder(_labelled(folder / "pictures")), _PEOPLE)
    # The same few vessel patterns, over and over, would be most of the archive.
    Analysis._base_manager.filter(pk__gt=8).update(vessel_pattern=None)
    last = Patient.objects.unmerged().filter(visits__isnull=False).latest("pk")
    erasure.erase(last, typed=last.identifier, reason=erasure.Reason.REQUEST, by=None)
    erasure.delete_files()
    back_up(folder / "backup")
    (folder / "backup" / EXPECTED).write_text(json.dumps(summary(), indent=1))
    name = Path(__file__).with_name(f"programme-{version('sightline')}")
    return shutil.make_archive(str(name), "xztar", folder / "backup")


def _labelled(folder):
    """Bent copies of scikit-image's public-domain retina, with made-up grades."""
    (folder / "images").mkdir(parents=True)
    lines = ["file,eye,dr_grade"]
    for number, grade in enumerate(_GRADES):
        (folder / "images" / f"simulated-{number}.jpg").write_bytes(picture(number))
        lines.append(f"simulated-{number}.jpg,{'RL'[number % 2]},{grade}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(make(Path(scratch)))
