"""The photographer's day: slots on a tablet, a held photograph, and a batch."""

import pytest
from playwright.sync_api import expect

from screening.imaging.models import Photograph
from screening.processing.batches import background, parts
from tests.factories.intake import PatientFactory, VisitFactory, retina_bytes, work, zip_bytes

DROP = """(slot, [name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  slot.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(autouse=True)
def _on_a_tablet(page, sign_in, uploader):
    page.set_viewport_size({"width": 810, "height": 1080})
    sign_in(uploader)


def choose(page, button, files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).press("Enter")
    chooser.value.set_files(
        [{"name": name, "mimeType": "image/jpeg", "buffer": data} for name, data in files.items()]
    )


def drop_from_disk(page, path):
    """Only the browser itself can hand a page a folder."""
    box = page.locator(".drop-zone").bounding_box()
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    chromium = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        chromium.send("Input.dispatchDragEvent", event)


def analysed(page, **said):
    expect(page.get_by_text("Queued")).to_be_visible()
    work(**said)
    expect(page.get_by_text("Queued")).to_be_hidden()


def test_a_retake_an_unknown_eye_and_a_wrong_one(page, check_accessibility):
    visit, other = VisitFactory(), PatientFactory(family_name="Okafor")
    page.goto(visit.get_absolute_url())
    macula = page.locator("#slot-R-macula")
    macula.evaluate(DROP, ["first.jpg", list(retina_bytes(1))])
    analysed(page, verdict="unknown", quality_problems=("dark",))
    expect(macula).to_contain_text("Too dark: raise the flash")
    choose(page, "Add a retake", {"notes.jpg": b"text", "second.jpg": retina_bytes(2)})
    analysed(page)
    expect(page.get_by_text("notes.jpg: the file is not a JPEG")).to_be_visible()
    check_accessibility()
    macula.get_by_role("button", name="Set aside").click()
    expect(macula.locator(".shot")).to_contain_text(["Good picture"])

    choose(page, "Choose files", {"third.jpg": retina_bytes(3)})
    analysed(page, eye="L", centring="macula")
    page.get_by_role("button", name="Left eye (likely)").click()
    expect(page.locator("#slot-L-macula")).to_contain_text("third.jpg")
    page.get_by_label("Right acuity").select_option("6/9")
    expect(page.get_by_text("Saved at")).to_be_visible()
    visit.refresh_from_db()
    assert visit.right_acuity == "6/9"

    choose(page, "Add Left eye, Disc", {"fourth.jpg": retina_bytes(4)})
    analysed(page, eye="R")
    assert page.evaluate("document.documentElement.scrollWidth") <= 810
    page.goto("/")
    page.get_by_role("link", name="1 photograph is held").click()
    check_accessibility()
    page.get_by_role("link", name="Settle it").click()
    page.get_by_label("Find by ID").fill("okaf")
    page.get_by_label("Okafor").check()
    page.get_by_label("Right eye").check()
    check_accessibility()
    page.get_by_role("button", name="File it here").click()
    expect(page.get_by_text("Nothing is held")).to_be_visible()
    assert Photograph.objects.get(visit__patient=other).eye == "R"


def test_a_folder_and_a_zip_over_a_poor_connection(
    page, tmp_path, monkeypatch, check_accessibility
):
    monkeypatch.setattr(parts, "PART_BYTES", 20_000)
    PatientFactory(identifier="0041", family_name="Rao")
    (tmp_path / "van" / "0041").mkdir(parents=True)
    (tmp_path / "van" / "0041" / "OD.jpg").write_bytes(retina_bytes(1))
    (tmp_path / "van" / "0014_OS.jpg").write_bytes(retina_bytes(2))
    page.goto("/batches/")
    drop_from_disk(page, tmp_path / "van")
    expect(page.get_by_text("Nobody at this site has the ID 0014")).to_be_visible()

    page.route("**/parts/", lambda route: route.abort(), times=2)
    choose(
        page, "Choose files or a ZIP", {"day.zip": zip_bytes({"0041_OD_disc.jpg": retina_bytes(3)})}
    )
    expect(page.get_by_text("Unpacking day.zip: 0 of 1")).to_be_visible()
    background.advance(seconds=600)
    expect(page.get_by_text("Ready", exact=True)).to_have_count(2)
    page.get_by_label("Patient ID: 0014_OS.jpg").fill("0041")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Ready", exact=True)).to_have_count(3)
    expect(page.locator(".stat", has_text="To check")).to_contain_text("0")
    check_accessibility()

    page.get_by_role("button", name="Confirm and file").click()
    expect(page.get_by_text("Filed: 0 of 3")).to_be_visible()
    background.advance(seconds=600)
    work()
    expect(page.get_by_text("Everything is filed and analysed")).to_be_visible()

    page.goto("/patients/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("nobody")
    expect(page.get_by_text("Nobody matches")).to_be_visible()
    page.get_by_role("searchbox").fill("ra")
    page.get_by_role("link", name="Rao").click()
    expect(page.locator(".thumbnails li")).to_have_count(3)
    check_accessibility()
