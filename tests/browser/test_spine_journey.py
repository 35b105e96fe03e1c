"""From a photograph in the browser, through the real engine and a grade, to the figures."""

from playwright.sync_api import expect

from screening.processing import worker
from tests.factories.files import SHARED, retina, saved


def both_eyes():
    """Two eyes with severe disease if the public data is here, or else a healthy one mirrored."""
    folder = SHARED / "idrid" / "images"
    if folder.is_dir():
        return [(folder / f"test_IDRiD_00{n}.jpg").read_bytes() for n in (2, 1)]
    return [saved(pixels, "JPEG", quality=95) for pixels in (retina()[:, ::-1], retina())]


def test_upload_overlay_grade_and_figures(
    page, sign_in, uploader, ophthalmologist, coordinator, check_accessibility, monkeypatch
):
    monkeypatch.setattr("screening.review.sampling.draw", lambda: 0.999)
    sign_in(uploader)
    page.goto("/patients/")
    page.get_by_role("link", name="Add a person").click()
    page.get_by_label("Patient ID").fill("007")
    page.get_by_label("Family name").fill("Rao")
    page.get_by_label("Date of birth").fill("1961-04-03")
    check_accessibility()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Photograph today").click()

    files = [
        {"name": f"007_{eye}_macula.jpg", "mimeType": "image/jpeg", "buffer": content}
        for eye, content in zip(("OD", "OS"), both_eyes(), strict=True)
    ]
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(files)
    expect(page.get_by_text("Queued")).to_have_count(2)
    assert worker.run_pending() == 2
    expect(page.get_by_text("Queued")).to_have_count(0)

    page.locator("#slot-R-macula .shot a").click()
    expect(page.get_by_role("row", name="Orientation entropy")).to_contain_text("nats")
    with page.expect_response("**/layers/curvature.png") as layer:
        page.get_by_role("button", name="Curvature").click()
    assert layer.value.ok
    expect(page.locator("[data-part=layers] image").last).to_be_visible()
    check_accessibility()
    page.get_by_role("link", name="Over time").click()
    expect(page.locator(".trend").first.locator("circle, g > rect")).to_have_count(2)
    check_accessibility()

    sign_in(ophthalmologist)
    page.goto("/review/workstation/")
    expect(page.locator(".screen:not([inert])")).to_have_attribute("data-painted", "")
    for key in ("7", "n", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".desk [data-part=said]")).to_contain_text("Urgent referral")

    sign_in(coordinator)
    page.goto("/")
    figures = page.get_by_role("region", name="The programme in figures")
    expect(figures.locator(".stat-value").first).to_have_text("1")
    expect(figures.get_by_role("row", name="Referable disease")).to_contain_text("of 1")
