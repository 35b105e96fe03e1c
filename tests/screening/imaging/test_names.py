from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from screening.imaging import names

MORNING, NOON = datetime(2026, 3, 14, 10, 15, 2), datetime(2026, 3, 14, 12)


@pytest.mark.parametrize(
    ("path", "identifier", "eye", "taken_at"),
    [
        ("00123_20260314_101502_Color_R_001.jpg", "00123", "R", MORNING),
        ("00123_Rao_14032026_101502_left.JPG", "00123", "L", MORNING),
        ("A77_Retina_OD_20260314_101502.dcm", "A77", "R", MORNING),
        ("15337_left.jpeg", "15337", "L", None),
        ("0736_OI_f_1.jpg", "0736", "L", None),
        ("day.zip/Rao_4411_20260314/001.jpg", "4411", "", NOON),
        ("4411\\re\\IMG0001.jpg", "4411", "R", None),
        ("4411-OS.png", "4411", "L", None),
        ("4411_OD_OS.png", "4411", "", None),
        ("4411_rose_cole.png", "4411", "", None),
        ("6f1c2a9e-0b7d-4c55-9a31-2f6e8d0c1b44.jpg", "", "", None),
        ("1.2.840.113619.2.5.1.dcm", "", "", None),
        ("IMG_0042.jpg", "", "", None),
    ],
)
def test_usual_names(path, identifier, eye, taken_at):
    named = names.read(path)
    assert (named.identifier, named.eye, named.taken_at) == (identifier, eye, taken_at)


def test_a_pattern_reads_folders_and_month_first_dates():
    named = names.read(
        "van/03-04-2026/Rao Ada/x9_0042_le_disc.tif", "{date:MDY}/{name}/*_{id}_{eye}_{field}"
    )
    assert named == names.Named("0042", "Rao Ada", "L", "disc", datetime(2026, 3, 4, 12))


def test_a_name_that_breaks_the_pattern_says_nothing():
    assert names.read("15337_left.jpg", "{eye}_{id}") == names.Named()


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("{eye}", "needs {id}"),
        ("{id}_{id}", "repeated"),
        ("{id}_{side}", "unknown"),
        ("{id", "not closed"),
        ("{id}_{date:YDM}", "Write a date"),
        ("*a*b*c*{id}", "three times"),
    ],
)
def test_a_bad_pattern_names_its_fault(pattern, cause):
    with pytest.raises(names.PatternError) as raised:
        names.compile_pattern(pattern)
    assert cause in str(raised.value)


@given(st.integers(0, 999_999).map("0{:03}".format), st.sampled_from(["od", "Right", "RE"]))
def test_an_id_keeps_its_leading_zeros(identifier, eye):
    named = names.read(f"{identifier}_20260314_{eye}.jpg")
    assert (named.identifier, named.eye) == (identifier, "R")


@given(st.lists(st.sampled_from("0123456789_-./\\ ODRLa٣\0"), max_size=40).map("".join))
def test_any_name_is_read_without_inventing_an_id(path):
    for pattern in ("", "{id}_{date}_{time}"):
        assert set(names.read(path, pattern).identifier) <= set(path)
