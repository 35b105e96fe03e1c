import pytest
from django.urls import reverse

from screening.imaging.cameras import recognise
from screening.imaging.models import Camera
from tests.factories.files import exif
from tests.factories.intake import CameraFactory, VisitFactory, arrive, retina_bytes

VAN = Camera(name="van", make="Acme", model="F1", serial="1", folder="Van")
CLINIC = Camera(name="clinic", make="Acme", model="F1", serial="2")
OTHER = Camera(name="other", make="Best", model="G2")


@pytest.mark.parametrize(
    ("device", "path", "chosen", "expected"),
    [
        ({"model": "F1", "serial": "2"}, "van/a.jpg", VAN, CLINIC),
        ({"make": "BEST", "model": "g2"}, "a.jpg", None, OTHER),
        ({}, "in/VAN/a.jpg", None, VAN),
        ({}, "a.jpg", CLINIC, CLINIC),
        ({"model": "F1"}, "a.jpg", None, None),
        ({"model": "Z9"}, "van/a.jpg", VAN, None),
        ({}, "van", None, None),
    ],
)
def test_recognition(device, path, chosen, expected):
    assert recognise([VAN, CLINIC, OTHER], device, path, chosen) is expected


def test_a_stranger_is_offered_and_recognised_once_added(client_for, coordinator, site):
    client, tags = client_for(coordinator), exif(Make="Acme", Model="F1")
    assert arrive(retina_bytes(1, exif=tags), visit=VisitFactory()).camera is None
    assert client.get(reverse("imaging:cameras")).context["strangers"] == [(("Acme", "F1", ""), 1)]

    entered = {"name": "Room 1", "site": site.pk, "make": "Acme", "model": "F1", "active": "on"}
    client.post(reverse("imaging:add_camera"), entered)
    assert client.get(reverse("imaging:cameras")).context["strangers"] == []
    assert arrive(retina_bytes(2, exif=tags), visit=VisitFactory()).camera.name == "Room 1"


@pytest.mark.parametrize(
    ("entered", "cause"),
    [({"ae_title": "van1"}, "Another camera"), ({"name_pattern": "*"}, "needs")],
)
def test_a_camera_that_could_not_be_told_apart_is_refused(client_for, admin, site, entered, cause):
    CameraFactory(ae_title="VAN1")
    entered = {"name": "New", "site": site.pk, "active": "on", **entered}
    assert cause in client_for(admin).post(reverse("imaging:add_camera"), entered).text
    assert Camera.objects.count() == 1


def test_a_pattern_can_be_tried(client_for, admin):
    tried = {"name_pattern": "{eye}-{id}", "example": "os-0042.jpg"}
    page = client_for(admin).post(reverse("imaging:try_pattern"), tried).text
    assert "<dd>0042</dd>" in page and "Left eye" in page
