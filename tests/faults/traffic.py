"""Cameras and graders that use the service over HTTP, try again, and remember what it promised."""

import hashlib
import itertools
import threading
import time
from collections import Counter
from dataclasses import dataclass
from random import Random

import requests

from tests.faults.pictures import picture
from tests.stack.servers import wait_for

_CSRF = "c" * 32
_FINDINGS = ["clear", "clear", "microaneurysms", "blots", "new_vessels_disc", "ungradable"]


@dataclass(frozen=True)
class Sent:
    id: int
    sha256: str
    mark: bytes


class Traffic:
    def __init__(self, url):
        from django.test import Client

        from screening.accounts import tokens
        from screening.accounts.services import create_user

        self.url = url
        self.images, self.grades, self.answers, self.surprises = [], {}, Counter(), []
        self.begun = self.allowed = 0
        # A server holds a small file in memory, and spools a camera's usual one to its disk.
        self._paddings = itertools.cycle([3_000_000, 3_000_000, 0])
        self._lock, self._over = threading.Lock(), threading.Event()
        token = tokens.issue(create_user("camera", "uploader", None), "faults")
        self._camera = {"Authorization": f"Token {token}"}
        self._threads = [threading.Thread(target=self._photograph, daemon=True) for _ in range(2)]
        for name in ("grader1", "grader2"):
            (client := Client()).force_login(create_user(name, "ophthalmologist", None))
            cookie = f"sessionid={client.cookies['sessionid'].value}; csrftoken={_CSRF}"
            headers = {"Cookie": cookie, "X-CSRFToken": _CSRF}
            work = threading.Thread(target=self._grade, args=(name, headers), daemon=True)
            self._threads.append(work)

    def start(self):
        for thread in self._threads:
            thread.start()

    def stop(self):
        """Each finishes what it has begun."""
        self._over.set()
        for thread in self._threads:
            thread.join()

    def catch_up(self):
        wait_for(lambda: self.begun >= self.allowed, "the cameras", 300)

    def next_person(self):
        """The number of the next photograph, whose person is on the register on return."""
        with self._lock:
            number, self.begun = self.begun, self.begun + 1
        person = {"patient_id": f"F{number // 2}", "family_name": "Fictional"}
        person |= {"given_name": "Pat", "date_of_birth": "1960-02-03"}
        self._insist("/api/v1/patients/", self._camera, person, expected=(200, 201, 400, 409))
        return number

    def offer(self, number):
        """Send a photograph once, and return the answer. `send` must follow."""
        content = picture(number) + bytes(next(self._paddings))
        return self._post("/api/v1/images/", self._camera, *_upload(number, content, False))

    def send(self, number=None, mark=b"", bulk=False):
        number = self.next_person() if number is None else number
        content = picture(number, mark=mark)
        answer = self._insist("/api/v1/images/", self._camera, *_upload(number, content, bulk))
        sent = Sent(answer.json()["id"], hashlib.sha256(content).hexdigest(), mark)
        self.images.append(sent)
        return sent

    def is_settled(self, sent):
        time.sleep(0.5)
        try:
            url = f"{self.url}/api/v1/images/{sent.id}/"
            image = requests.get(url, headers=self._camera, timeout=30).json()
        except requests.RequestException:
            return False
        return bool(image.get("analysis")) or image.get("status") == "failed"

    def _photograph(self):
        while not self._over.wait(0.05):
            if self.begun < self.allowed:
                self.send(bulk=True)

    def _grade(self, name, headers):
        random = Random(name)
        for turn in itertools.count():
            if self._over.wait(random.uniform(0.5, 2.5)):
                return
            case = self._insist("/review/workstation/next/", headers, {}, expected=(200, 409))
            if key := case.json().get("key"):
                slot = int(key.partition("-")[0])
                answer = {"R": random.choice(_FINDINGS), "L": "clear", "note": f"{name} {turn}"}
                path = f"/review/slots/{slot}/submit/"
                if self._insist(path, headers, answer, expected=(200, 409)).ok:
                    self.grades[slot] = answer

    def _insist(self, path, headers, data, files=None, expected=(200, 201)):
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline:
            answer = self._post(path, headers, data, files)
            if answer is not None and answer.status_code in expected:
                return answer
            if answer is not None and answer.status_code < 500:
                self.surprises.append(f"{path} answered {answer.status_code}: {answer.text[:200]}")
            time.sleep(0.5)
        self.surprises.append(f"{path} did not succeed in five minutes")
        raise TimeoutError(self.surprises[-1])

    def _post(self, path, headers, data, files=None):
        body = {"json": data} if path.endswith("/patients/") else {"data": data, "files": files}
        try:
            answer = requests.post(self.url + path, headers=headers, timeout=60, **body)
        except requests.RequestException:
            self.answers["none"] += 1
            return None
        self.answers[answer.status_code] += 1
        return answer


def _upload(number, content, bulk):
    fields = {"patient_id": f"F{number // 2}", "eye": "RL"[number % 2], "bulk": bulk}
    return fields, {"file": (f"{number}.jpg", content)}
