"""The demo is a programme that the real pathway could have produced, with something everywhere."""

from datetime import timedelta
from random import Random

import pytest
from click.testing import CliRunner
from django.contrib.auth.hashers import check_password
from django.utils import timezone

from analysis import reading
from benchmarks.harness.generate import made_up_pictures
from screening.accounts.models import Role, User
from screening.audit import chain
from screening.cli.demo import command
from screening.demo import filling, pictures
from screening.demo.history.pool import Look, Pool
from screening.demo.simulation import simulate
from screening.followup.failsafe import check, desk
from screening.followup.models import Letter, Obligation, Outcome, Referral, Stray
from screening.patients.models import Patient, Visit
from screening.patients.pathway import visit_changed
from screening.reports import tables
from screening.review.models import Case, Slot
from tests.factories.reports import select


@pytest.fixture
def data_folder(settings, tmp_path, monkeypatch):
    settings.DATA_DIR = tmp_path
    monkeypatch.setenv("SIGHTLINE_DATA", str(tmp_path))
    monkeypatch.setattr("screening.cli.demo.open_programme", lambda: None)
    return tmp_path


def state():
    return [
        list(Case.objects.order_by("pk").values_list("state", "round", "final_grade")),
        list(Slot.objects.filter(closed_at=None).order_by("pk").values_list("kind", "priority")),
        set(Obligation.objects.open().values_list("patient", "kind", "due_on")),
        list(Patient.objects.order_by("pk").values_list("status", "due_on")),
        [model.objects.count() for model in (Outcome, Referral)],
        Letter.objects.exclude(outcome__source="hospital").count(),
    ]


def test_every_list_and_chart_is_filled_and_the_pathway_agrees(db, data_folder):
    filling.fill(Pool(each for each in made_up_pictures() if each.field == "macula"), people=150)

    words = (data_folder / "demo.txt").read_text().splitlines()[1:]
    staff = {User.objects.get(username=line.split()[0]): line.split()[1] for line in words}
    assert {user.role for user in staff} == set(Role)
    assert all(check_password(password, user.password) for user, password in staff.items())

    coordinator = User.objects.get(username="coordinator")
    empty = [key for key, sheet in desk.sheets(coordinator).items() if not sheet.counts.waiting]
    assert empty == ["strays"]
    check.check_register()
    assert not Stray.objects.exists()
    assert list(chain.faults()) == []
    selection = select(coordinator)
    assert all(trend.figure.total for trend in tables.programme(selection))
    assert all(figure.total for table in tables.machine(selection) for figure in table.columns)
    assert Visit.objects.earliest("date").date < timezone.localdate() - timedelta(700)

    before = state()
    for visit in Visit.objects.filter(patient__pk__lte=Patient.objects.earliest("pk").pk + 30):
        visit_changed(visit)
    assert state() == before


def test_a_folder_is_analysed_by_the_real_engine(db, tmp_path):
    content = simulate(Look.MODERATE, "R", 1)
    assert b"Simulated" in content and reading.inspect(content).width == 1411
    (tmp_path / "eye.jpg").write_bytes(content)
    (tmp_path / "broken.jpg").write_bytes(content[:5000])
    pool = pictures.from_folder(tmp_path)
    assert pool.shots == [("R", "macula"), ("L", "macula")]
    result = pool.pick(Random(0), Look.HEALTHY, "R", "macula").result
    assert (result["verdict"], result["line"]["eye"]) == ("abnormal", "R")


def test_a_programme_in_use_is_left_alone(coordinator, data_folder):
    result = CliRunner().invoke(command)
    assert (result.exit_code, "is in use" in result.output) == (1, True)
    assert not Patient.objects.exists()


def test_a_folder_without_photographs_is_named(db, data_folder):
    result = CliRunner().invoke(command, ["--images", str(data_folder)])
    assert (result.exit_code, "holds no photograph" in result.output) == (1, True)
    assert filling.is_empty()
