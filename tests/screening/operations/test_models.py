"""Install, shadow, compare, switch and switch back."""

import pytest
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from screening.integrations.research.pseudonyms import aliases
from screening.operations.engines import locating, switching
from screening.operations.engines.comparison import compare
from screening.operations.models import InstalledModel
from screening.processing import engine, worker
from screening.processing.models import Analysis, Job, ShadowAnalysis
from screening.review import autonomy, standing
from screening.review.models import AutonomyChange
from tests.factories.intake import CameraFactory, PatientFactory, arrive
from tests.factories.operations import model_file, sightline
from tests.factories.review import MODEL, analysed_visit, grade_visit, past_catches


@pytest.fixture(autouse=True)
def _own_data_folder(settings, tmp_path, site):
    settings.DATA_DIR = tmp_path / "data"


@pytest.fixture
def install(tmp_path):
    return lambda **more: switching.install(model_file(tmp_path / "m.zip", **more), "m.zip", None)


def test_from_a_file_to_service_and_back(tmp_path, settings):
    def analysed(seed):
        photograph = arrive(seed, patient=PatientFactory())
        worker.run_pending()
        return Analysis.objects.get(photograph=photograph).model_version

    shipped = locating.shipped_version()
    version = sightline("model", "install", model_file(tmp_path / "ours.zip")).strip()
    sightline("model", "shadow", version)
    assert analysed(1) == shipped
    assert ShadowAnalysis.objects.get().model_version == version

    sightline("model", "switch", version)
    settings.DATA_DIR = tmp_path / "another-machine"
    assert analysed(2) == version
    assert engine.locate()[1].is_relative_to(settings.DATA_DIR)
    assert f"{version}  In service" in sightline("model", "list")

    sightline("model", "switch", "shipped")
    assert analysed(3) == shipped
    results = Analysis.objects.order_by("pk").values_list("model_version", flat=True)
    assert list(results) == [shipped, version, shipped]
    assert ShadowAnalysis.objects.count() == 1


def test_what_is_not_a_working_model_is_refused_by_name(admin, client_for):
    file = ContentFile(b"not a model", "holiday.zip")
    page = client_for(admin).post(reverse("operations:models"), {"file": file}).text
    assert "holiday.zip is damaged or is not a Sightline model" in page
    assert not InstalledModel.objects.exists()


def test_a_model_that_was_damaged_in_the_storage_is_not_put_in_service(install):
    model = install()
    default_storage.save(str(model.file), ContentFile(b"rot"))
    with pytest.raises(ValidationError, match="Install it again"):
        switching.switch(model, None)
    assert locating.in_service() is None
    switching.switch(install(), None)
    assert locating.in_service() == model


def test_autonomy_is_not_regained_by_switching_back(install, ophthalmologist, coordinator):
    camera = CameraFactory()
    past_catches(camera, ophthalmologist, 60)
    autonomy.grant(coordinator, camera, MODEL)
    switching.switch(install(), None)
    switching.switch(None, None)
    assert not AutonomyChange.objects.in_force().exists()
    assert not standing.standing(camera.pk, MODEL).earned


def test_the_comparison_has_known_answers_and_leaves_out_those_trained_on(
    install, ophthalmologist, admin, client_for
):
    def graded(icdr, now, patient=None, version=None, **more):
        version = version or locating.shipped_version()
        visit = analysed_visit(patient, verdict=now, model_version=version, **more)
        grade_visit(visit, ophthalmologist, icdr)
        return visit

    def candidate_says(visit, verdict):
        ill = verdict == "abnormal"
        said = {"referable": ill, "referable_score": 0.8 if ill else 0.1, "dr_grade": 2 * ill}
        for each in visit.photographs.all():
            named = {"photograph": each, "model_version": model.version}
            ShadowAnalysis.objects.create(verdict=verdict, line={}, **named, **said)

    caught, lost = graded(3, "normal", sampled=True), graded(2, "abnormal")
    both, healthy, taught = graded(2, "abnormal"), graded(0, "unknown"), graded(2, "normal")
    older = graded(0, "normal", version="an earlier model")
    model = install(people=[aliases([taught.patient_id])[taught.patient_id].code])

    assert switching.start_shadow(model, None) == 5
    queued = set(Job.objects.values_list("photograph__visit", "shadow_model"))
    fair = {(visit.pk, model.version) for visit in (caught, lost, both, healthy, older)}
    assert queued == fair | {(older.pk, locating.shipped_version())}

    for visit in (caught, both, taught):
        candidate_says(visit, "abnormal")
    for visit in (lost, healthy, older):
        candidate_says(visit, "normal")
    found = compare(model)
    counts = {
        line.label: [(each.count, each.total) for each in line[1:3]]
        for line in found.lines
        if line.is_share
    }
    assert counts == {
        "Referable, not called normal": [(2, 3), (2, 3)],
        "Sight-threatening, not called normal": [(0, 1), (1, 1)],
        "Referable, called referable": [(2, 3), (2, 3)],
        "Not referable, called so": [(0, 1), (1, 1)],
        "No retinopathy, called normal": [(0, 1), (1, 1)],
        "Unknown": [(1, 4), (0, 4)],
    }
    assert found.lines[6].candidate.value == pytest.approx(2.5 / 3)
    assert (found.newly_caught, found.newly_missed) == ([caught.pk], [lost.pk])
    assert (found.trained_on, found.unanalysed) == (1, 1)
    assert [case.visit for case, *_ in compare(model, blind=True).visits] == [caught.pk]
    assert "66.7% (20.8–93.9), 2/3" in sightline("model", "compare", model.version)
    page = client_for(admin).get(reverse("operations:compare"), {"version": model.version})
    assert "66.7% (20.8–93.9), 2/3" in page.text

    sightline("model", "shadow", "off")
    assert not Job.objects.exists()
