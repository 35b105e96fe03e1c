"""`sightline serve` runs the connections that are configured."""

import pytest

from tests.factories.connections import ID_SYSTEM, FhirServer, dcmtk
from tests.factories.intake import retina_bytes
from tests.stack.servers import free_port
from tests.stack.service import Programme, child

pytestmark = pytest.mark.stack


def test_serve_starts_and_stops_them(tmp_path):
    (tmp_path / "incoming").mkdir()
    (tmp_path / "incoming" / "004711_Quill_OS.jpg").write_bytes(retina_bytes())
    port, records = free_port(), FhirServer()
    variables = {
        "SIGHTLINE_WATCH_FOLDER": tmp_path / "incoming",
        "SIGHTLINE_DICOM_PORT": port,
        "SIGHTLINE_FHIR_URL": records.url,
        "SIGHTLINE_FHIR_ID_SYSTEM": ID_SYSTEM,
    }
    with Programme(tmp_path, **variables) as programme:
        serve = programme.start("serve")
        programme.wait_until(web=True)
        api, url = programme.api(), f"{programme.url}/api/v1/images/"
        (image,) = programme.wait_for(lambda: api.get(url).json()["results"], "the folder's file")
        assert (image["source"], image["stated_patient_id"]) == ("folder", "004711")
        programme.wait_for(lambda: "Not Recognized" in dcmtk("echoscu", port).stdout, "a rejection")
        assert child(serve, "send-results")
        serve.terminate()
        assert serve.wait(30) == 0
    records.stop()
    assert not any(word in programme.log.read_text() for word in ("Quill", "ERROR", "Traceback"))
