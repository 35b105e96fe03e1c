import pytest

from tests.factories.files import retina, saved
from tests.stack.service import Programme


@pytest.fixture
def programme(tmp_path):
    with Programme(tmp_path) as fresh:
        yield fresh


@pytest.fixture
def screen():
    """Send a new photograph through the API, and wait for its result."""
    sides = iter(range(704, 1000, 8))

    def send(programme, api, wait=True):
        side = next(sides)
        person = {"patient_id": f"P{side}", "family_name": "Fictional", "given_name": "Pat"}
        url = f"{programme.url}/api/v1"
        api.post(f"{url}/patients/", json=person | {"date_of_birth": "1960-02-03"})
        file = {"file": ("eye.jpg", saved(retina(side), "JPEG", quality=95))}
        sent = api.post(f"{url}/images/", {"patient_id": f"P{side}", "eye": "L"}, files=file)
        assert sent.ok, sent.text

        def result():
            return api.get(f"{url}/images/{sent.json()['id']}/").json()["analysis"]

        return programme.wait_for(result, "an analysis") if wait else result

    return send
