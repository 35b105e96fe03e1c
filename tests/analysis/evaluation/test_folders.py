"""labels.csv as people really save it."""

import pytest

from analysis.evaluation.folders import FolderError, read_folder, read_folders
from analysis.result import Point

CLEAN = (
    "file,split,patient,eye,dr_grade,disc_x,disc_y\né.jpg,train,07,L,2,10.5,20\nb.jpg,test,8,R,,,\n"
)


def labelled(folder, text, encoding="utf-8"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    return folder


def test_clean_labels(tmp_path):
    first, second = read_folder(labelled(tmp_path, CLEAN))
    assert (first.path.name, first.patient, first.eye) == ("é.jpg", "07", "L")
    assert (first.dr_grade, first.referable, first.disc) == (2, True, Point(10.5, 20))
    assert (second.dr_grade, second.retinopathy, second.disc) == (None, None, None)
    assert read_folder(tmp_path, split="TEST") == read_folder(tmp_path, parity="even") == [second]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace(",", ";").replace("10.5", "10,5").replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("Grades, March\n\n" + CLEAN.replace("\n", "\n,,,,,,\n"), "utf-8"),
        (CLEAN.replace("dr_grade", " DR Grade").replace(",L,2", ", left ,2.0"), "utf-8"),
        (CLEAN.replace("R,,,", "OD,N/A,,").replace("train", "Train"), "utf-8"),
        (CLEAN.replace("train", "ｔｒａｉｎ."), "utf-8"),
    ],
)
def test_other_ways_of_saving_give_the_same_examples(tmp_path, text, encoding):
    expected = read_folder(labelled(tmp_path, CLEAN))
    assert read_folder(labelled(tmp_path, text, encoding)) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,grade\na.jpg,1\n", "no column is called 'file'"),
        ("file,dr_grade\n", "lists no photographs"),
        ("file,dr_grade\na.jpg,1\nb.jpg,5\n", "line 3: dr_grade is '5'"),
        ("file,eye\na.jpg,both\n", "line 2: eye is 'both'"),
        ("file,dr_grade\na.jpg,1\na.jpg,2\n", "listed twice"),
        ('file,disc_x,disc_y\na.jpg,"1,203",900\n', "line 2: .* thousands separator"),
        ("file,disc_x\na.jpg,1,5\n", "more cells than the heading"),
    ],
)
def test_bad_labels_name_the_cause(tmp_path, text, words):
    with pytest.raises(FolderError, match=words):
        read_folder(labelled(tmp_path, text))


def test_folders_of_one_name_stay_apart(tmp_path):
    first, second = (labelled(tmp_path / name / "test", CLEAN) for name in "ab")
    assert len({example.person for example in read_folders([first, second, first])}) == 4
