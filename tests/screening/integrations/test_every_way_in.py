"""One real photograph, by page, ZIP, folder, C-STORE and API, through the real engine."""

import io
import itertools
import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image

from analysis import pipeline
from screening.imaging.models import Source
from screening.integrations.folder.watcher import Watcher
from screening.processing import engine
from screening.processing.worker import run_pending
from tests.factories.connections import camera_file, dcmtk
from tests.factories.files import exif, retina, saved
from tests.factories.intake import CameraFactory, PatientFactory, VisitFactory, zip_bytes
from tests.screening.processing.test_batches import Sender


def test_every_way_in_gives_the_same_result(dicom_port, uploader, client_for, api_for, tmp_path):
    jpeg = saved(retina(), "JPEG", quality=95, subsampling="4:2:2", exif=exif(Artist="Secret"))
    people = {
        source: PatientFactory(identifier=f"00{number}471") for number, source in enumerate(Source)
    }
    browser, api = client_for(uploader), api_for(uploader)

    page = reverse("processing:upload", args=[VisitFactory(patient=people[Source.PAGE]).pk])
    browser.post(page, {"file": SimpleUploadedFile("a.jpg", jpeg), "eye": "L"})

    batch = Sender(browser)
    batch.archive(zip_bytes({f"{people[Source.BATCH].identifier}_left.jpg": jpeg}))
    batch.confirm()

    (tmp_path / f"{people[Source.FOLDER].identifier}_OS.jpg").write_bytes(jpeg)
    watcher = Watcher(tmp_path, itertools.count().__next__)
    watcher.step(), watcher.step()

    CameraFactory(ae_title="CAMERA")
    (tmp_path / "a.dcm").write_bytes(camera_file(jpeg, people[Source.DICOM], "L"))
    dcmtk("storescu", dicom_port, "-R", "-xy", tmp_path / "a.dcm")

    said = {"patient_id": people[Source.API].identifier, "eye": "L"}
    api.post("/api/v1/images/", {"file": SimpleUploadedFile("a.jpg", jpeg), **said})

    assert run_pending() == 5
    alone = pipeline.analyse(jpeg, engine=engine.locate("")[0]).line("")
    assert alone["disc"] and alone["features"]
    images = {image["source"]: image for image in api.get("/api/v1/images/").json()["results"]}
    for source, person in people.items():
        image = images[source]
        assert (image["patient_id"], image["eye"]) == (person.identifier, "L")
        assert image["analysis"] | {"file": ""} == json.loads(json.dumps(alone))
        # Five people cannot share one photograph, which is the only doubt there should be.
        assert [hold["reason"] for hold in image["holds"]] == ["duplicate"]
        for kind in ("thumbnail", "display", "full"):
            picture = api.get(f"/api/v1/images/{image['id']}/pictures/{kind}/").content
            assert not Image.open(io.BytesIO(picture)).getexif()
            assert not any(word in picture for word in (b"Secret", b"Example", b"DICM"))
