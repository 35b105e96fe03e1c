"""What stands at the other end of each connection: a camera's files and a FHIR server."""

import io
import json
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

import numpy as np
import pytest
from PIL import Image
from pydicom import uid

from tests.factories.files import dicom, saved

ID_SYSTEM = "https://records.example/patient-id"


def camera_file(jpeg, patient=None, eye="R", syntax=uid.JPEGBaseline8Bit, **tags):
    """The JPEG as a fundus camera would send it."""
    pixels = np.asarray(Image.open(io.BytesIO(jpeg)))
    if patient:
        known = {
            "PatientID": patient.identifier,
            "PatientName": f"{patient.family_name}^{patient.given_name}",
            "PatientBirthDate": f"{patient.date_of_birth:%Y%m%d}",
        }
        tags = known | tags
    if syntax == uid.JPEGBaseline8Bit:
        tags = {"frame": jpeg, "colours": "YBR_FULL_422"} | tags
    elif syntax == uid.JPEG2000Lossless:
        tags |= {"frame": saved(pixels, "JPEG2000", no_jp2=True, mct=0)}
    return dicom(pixels, syntax=syntax, ImageLaterality=eye, **tags)


def dcmtk(tool, port, *arguments, title="CAMERA", called="SIGHTLINE"):
    """Run one of DCMTK's clients. pynetdicom installs scripts of the same names, which won't do."""
    neighbour = shutil.which("dcmdump")
    if neighbour is None:
        pytest.skip("DCMTK is not on PATH")
    line = [Path(neighbour).with_name(tool), "-v", "-aet", title, "-aec", called, "127.0.0.1", port]
    return subprocess.run(
        [str(part) for part in (*line, *arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=60,
    )


class FhirServer(ThreadingHTTPServer):
    """Takes transactions of conditional updates, as FHIR R4's RESTful API describes them.

    `answers` holds (status, body) pairs to give first, instead of doing the work.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _FhirHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.people, self.resources, self.requests, self.answers = set(), {}, [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def knows(self, patient):
        self.people.add((f"{ID_SYSTEM}|{patient.identifier}", str(patient.date_of_birth)))

    def held(self, kind):
        return [each for each in self.resources.values() if each["resourceType"] == kind]

    def transact(self, bundle):
        for entry in bundle["entry"]:
            wanted = parse_qs(entry["resource"]["subject"]["reference"].partition("?")[2])
            if (wanted["identifier"][0], wanted["birthdate"][0]) not in self.people:
                issue = {"severity": "error", "code": "not-found", "diagnostics": "No such patient"}
                return 404, {"resourceType": "OperationOutcome", "issue": [issue]}
        self.resources.update({e["request"]["url"]: e["resource"] for e in bundle["entry"]})
        kept = [{"response": {"status": "200 OK"}} for _ in bundle["entry"]]
        return 200, {"resourceType": "Bundle", "type": "transaction-response", "entry": kept}

    def stop(self):
        self.shutdown()
        self.server_close()


class _FhirHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, self.headers, body))
        if self.server.answers:
            status, answer = self.server.answers.pop(0)
        elif self.path == "/token":
            status, answer = 200, {"access_token": "granted", "expires_in": 300}
        else:
            status, answer = self.server.transact(json.loads(body))
        self.send_response(status)
        self.send_header("Location", f"{self.server.url}/moved")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass
