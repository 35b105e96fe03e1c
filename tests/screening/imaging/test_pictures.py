import io

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image

from screening.audit.models import Entry
from screening.imaging import derivatives
from screening.imaging.likeness import likeness, same_picture
from tests.factories.files import exif, shared
from tests.factories.intake import VisitFactory, arrive, dicom_bytes, retina_bytes


def test_the_original_comes_back_unchanged_and_only_to_its_site(
    client, client_for, uploader, outsider
):
    content = retina_bytes(exif=exif(Artist="Ada Rao"))
    photograph = arrive(content, visit=VisitFactory())
    urls = [
        reverse("imaging:original", args=[photograph.pk]),
        reverse("imaging:picture", args=[photograph.pk, "full"]),
    ]
    response = client_for(uploader).get(urls[0])
    assert b"".join(response.streaming_content) == content
    assert response["Content-Disposition"].startswith("attachment")
    assert Entry.objects.filter(action="photograph.downloaded", user=uploader).exists()
    assert [client_for(outsider).get(url).status_code for url in urls] == [404, 404]
    assert [client.get(url).status_code for url in urls] == [302, 302]


@pytest.mark.parametrize("kind", derivatives.KINDS)
def test_no_derivative_carries_an_identity(client_for, uploader, kind):
    for content in retina_bytes(exif=exif(Artist="Secret")), dicom_bytes(1, PatientName="Secret"):
        assert b"Secret" in content
        url = reverse("imaging:picture", args=[arrive(content, visit=VisitFactory()).pk, kind])
        served = client_for(uploader).get(url).content
        assert Image.open(io.BytesIO(served)).format == "JPEG"
        assert b"Secret" not in served


def test_a_rotated_jpeg_is_shown_upright(db):
    photograph = arrive(retina_bytes(exif=exif(Orientation=6)), visit=VisitFactory())
    shown = Image.open(io.BytesIO(derivatives.picture(photograph, "full")))
    assert shown.size == (photograph.width, photograph.height) == (480, 640)


def _likeness(picture):
    return likeness(np.asarray(picture.convert("RGB")))


@pytest.mark.parametrize("eye", ["1_l", "1_r", "10_l", "10_r"])
def test_likeness_survives_saving_again_but_not_a_second_photograph(eye):
    first, second = (Image.open(shared(f"deepdrid/images/{eye}{n}.jpg")) for n in (1, 2))
    copy = io.BytesIO()
    first.resize((900, 900)).save(copy, "JPEG", quality=85)
    assert same_picture(_likeness(first), _likeness(Image.open(copy)))
    assert not same_picture(_likeness(first), _likeness(second))


def test_blank_pictures_are_like_nothing():
    blank = _likeness(Image.new("RGB", (640, 480)))
    assert not same_picture(blank, blank)
