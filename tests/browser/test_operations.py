"""An admin looks at the status, tries a model, and answers for one person's data."""

from datetime import timedelta
from zipfile import ZipFile

from django.utils import timezone
from playwright.sync_api import expect

from screening.operations.engines import locating
from screening.patients.models import Patient
from screening.processing import worker
from tests.factories.intake import PatientFactory
from tests.factories.operations import model_file
from tests.factories.review import analysed_visit, grade_visit


def test_a_model_is_installed_compared_and_put_in_service(
    page, sign_in, admin, ophthalmologist, check_accessibility, tmp_path
):
    one_each = [("R", "macula"), ("L", "macula")]
    visit = analysed_visit(stored=True, fields=one_each, model_version=locating.shipped_version())
    grade_visit(visit, ophthalmologist, 2)
    sign_in(admin)
    page.goto("/status/")
    check_accessibility()
    page.get_by_role("link", name="Came with Sightline").click()
    page.get_by_label("Model file").set_input_files(model_file(tmp_path / "ours.zip"))
    page.get_by_role("button", name="Install").click()
    expect(page.get_by_role("row", name="ours.zip")).to_contain_text("Installed")
    check_accessibility()
    page.get_by_role("button", name="Run in shadow").click()
    expect(page.get_by_text("Nothing to compare yet")).to_be_visible()
    worker.run_pending()
    page.reload()
    expect(page.get_by_role("row", name="Referable, not called normal")).to_contain_text("0/1")
    check_accessibility()
    page.get_by_role("link", name="Put in service").click()
    page.get_by_role("button", name="Put it in service").click()
    expect(page.get_by_role("row", name="ours.zip")).to_contain_text("In service")
    page.get_by_role("link", name="Switch back").click()
    page.get_by_role("button", name="Put it in service").click()
    expect(page.get_by_role("row", name="Came with Sightline")).to_contain_text("In service")


def test_one_person_is_exported_and_erased_and_another_expires(
    page, sign_in, admin, ophthalmologist, check_accessibility
):
    patient = PatientFactory()
    grade_visit(analysed_visit(patient, stored=True), ophthalmologist, 4)
    PatientFactory(status="died", status_changed_at=timezone.now() - timedelta(4000))
    sign_in(admin)
    page.goto(patient.get_absolute_url())
    with page.expect_download() as download:
        page.get_by_role("button", name="Export everything").click()
    assert "record.html" in ZipFile(download.value.path()).namelist()
    page.get_by_role("link", name="Erase").click()
    expect(page.get_by_text("nobody will be reminded")).to_be_visible()
    check_accessibility()
    page.get_by_label("The person asked for it").check()
    page.get_by_label("Type their patient ID").fill(patient.identifier)
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text("The record is erased")).to_be_visible()

    page.goto("/retention/")
    page.get_by_label("Years that records are kept").fill("8")
    page.get_by_role("button", name="List them").click()
    page.get_by_label("Type the number").fill("1")
    check_accessibility()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text("Nobody is past that period")).to_be_visible()
    assert not Patient.objects.exists()
