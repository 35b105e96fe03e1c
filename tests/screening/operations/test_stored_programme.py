"""Each released version's stored programme must open whole. See `tests/stored/make.py`."""

import json
import shutil
from pathlib import Path

import pytest
from django.urls import reverse

from screening.accounts.models import User
from screening.imaging.models import Photograph
from screening.patients.models import Patient
from screening.review.models import Case
from tests.factories.operations import every_row, sightline, start_afresh
from tests.stored.make import EXPECTED, summary

STORED = sorted((Path(__file__).parents[2] / "stored").glob("*.tar.xz"))


def test_there_is_one():
    assert STORED


@pytest.mark.parametrize("archive", STORED, ids=lambda path: path.name)
def test_it_opens_whole(archive, restoring, settings, tmp_path, client_for):
    shutil.unpack_archive(archive, folder := tmp_path / "backup", filter="data")
    start_afresh(settings, tmp_path / "new")
    sightline("restore", folder)

    assert "Clean" in sightline("verify", "--grace", 0)
    assert summary() == json.loads((folder / EXPECTED).read_text())
    assert sum(map(len, every_row().values())) > 1000
    client = client_for(User.objects.get(username="coordinator"))
    latest = Case.objects.order_by("-pk").values_list("visit", flat=True)[:5]
    photographs = Photograph.objects.filter(visit__in=latest, analysis__isnull=False)[:3]
    pages = [reverse(name) for name in ("followup:home", "reports:programme", "review:queue")]
    pages += [each.get_absolute_url() for each in Patient.objects.filter(visits__in=latest)]
    pages += [reverse("review:case", args=[visit]) for visit in latest]
    for each in photographs:
        pages += [each.get_absolute_url(), reverse("imaging:picture", args=[each.pk, "display"])]
        pages += [reverse("processing:layer", args=[each.pk, n]) for n in each.analysis.layers[:1]]
    assert [page for page in pages if client.get(page).status_code != 200] == []
