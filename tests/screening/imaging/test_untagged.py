import pytest

from analysis.reading import read
from screening.imaging.untagged import untagged_jpeg
from tests.factories.files import exif, retina, saved


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_every_pixel_stays_and_no_tag_does(options):
    tags = {"exif": exif(Artist="Ada Example"), "comment": "Ada", "xmp": b"<Ada/>"}
    original = saved(retina(64), "JPEG", **tags, **options) + b"Ada again"
    untagged = untagged_jpeg(original)
    assert b"Ada" not in untagged
    assert (read(untagged).pixels == read(original).pixels).all()


def test_a_file_that_needs_its_tags_or_is_damaged_is_left_to_the_reader():
    whole = saved(retina(64), "JPEG")
    others = [
        saved(retina(64), "JPEG", exif=exif(Orientation=6)),
        saved(retina(64), "JPEG", "CMYK"),
        saved(retina(64), "JPEG", keep_rgb=True),
        whole[:-2] + b"\xff\xfe\0\5Ada" + whole[-2:],
        whole[:100],
        whole[:-100],
        b"",
    ]
    assert list(map(untagged_jpeg, others)) == [None] * len(others)
