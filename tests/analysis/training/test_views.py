"""However a photograph is altered for training, its labels still describe it."""

import csv
import shutil

import numpy as np
import pytest

from analysis.learned.layout import FINDINGS, MAPS, SIDE
from analysis.training.cameras import glinting
from analysis.training.fronds import grow
from analysis.training.pasting import paste, stock_of
from analysis.training.samples import LESIONS, prepare
from analysis.training.views import Views
from tests.factories.files import shared


def some_of(name, wanted, folder):
    """A copy of a public folder with only these training photographs listed."""
    source, copy = shared(name), folder / name
    with (source / "labels.csv").open() as labels:
        rows = [row for row in csv.DictReader(labels) if wanted(row)][:2]
    copy.mkdir()
    for part in source.iterdir():
        if part.is_dir():
            (copy / part.name).symlink_to(part)
    with (copy / "labels.csv").open("w") as labels:
        writer = csv.DictWriter(labels, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return copy


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    folders = [
        some_of("idrid", lambda row: (row["split"], row["dr_grade"]) == ("train", "0"), folder),
        some_of(
            "idrid-lesions", lambda row: row["file"] in ("IDRiD_01.jpg", "IDRiD_55.jpg"), folder
        ),
    ]
    yield prepare(folders, folder / "work", jobs=1)
    shutil.rmtree(folder)


def test_the_test_split_is_never_read(samples):
    assert [sample.example.split for sample in samples] == ["train"] * 3


def test_a_view_depends_only_on_the_seed_and_its_number(samples):
    first, again, other = (Views(samples, [[]] * 4, seed=s) for s in (1, 1, 2))
    first[0]
    assert np.array_equal(first[7]["pixels"], again[7]["pixels"])
    assert not np.array_equal(first[7]["pixels"], other[7]["pixels"])


def test_the_eye_and_the_disc_follow_the_mirror(samples):
    views = Views(samples[:2], [[]] * 4, seed=0)
    sides = set()
    for view in map(views.__getitem__, range(24)):
        right, (disc, fovea) = view["findings"][FINDINGS.index("right_eye")], view["landmarks"]
        if np.isnan(right) or not (view["landmarks"] > 0).all():
            continue
        sides.add(right)
        assert (disc[0] > fovea[0]) == right
        (disc_x, disc_y), (fovea_x, fovea_y) = (view["landmarks"] * SIDE).astype(int)
        green = view["pixels"][..., 1]
        assert green[disc_y, disc_x] > green[fovea_y, fovea_x]
    assert sides == {0, 1}


def test_pasted_blood_is_dark_where_its_map_says_and_nothing_else_changes(samples):
    healthy, stock = samples[0], stock_of(samples)
    blood = MAPS.index("haemorrhages")
    only_blood = [kind if index == blood else [] for index, kind in enumerate(stock)]
    picture, maps = healthy.picture(), healthy.maps()
    for seed in range(6):
        picture, maps = paste(picture, maps, only_blood, np.random.default_rng(seed))
    change = picture[..., 1].astype(int) - healthy.picture()[..., 1]
    assert change[maps[blood] >= 128].mean() < -4
    assert np.count_nonzero(change) < 3 * np.count_nonzero(maps[LESIONS])


@pytest.mark.parametrize("seed", range(4))
def test_drawn_new_vessels_are_dark_lines_inside_their_mark(samples, seed):
    healthy = samples[0]
    disc, random = healthy.labels.landmarks[0], np.random.default_rng(seed)
    picture, maps = grow(healthy.picture(), healthy.maps(), disc, random)
    strands, marked = (maps[MAPS.index(name)] >= 128 for name in ("vessels", "new_vessels"))
    change = np.log((picture[..., 1] + 1.0) / (healthy.picture()[..., 1] + 1.0))
    assert change[strands].mean() < change[marked & ~strands].mean() - 0.03
    assert marked[strands].mean() > 0.9 and marked.mean() < 0.1


def test_a_glint_lights_only_the_middle_of_a_wide_vessel():
    vessels = np.zeros((96, 96), np.bool_)
    vessels[:, 20:31] = vessels[:, 60:63] = True
    picture = np.where(vessels[..., None], 60, np.full((96, 96, 3), 120, np.uint8))
    change = glinting(picture, vessels, np.random.default_rng(0)).astype(int) - picture
    assert change[:, 25].mean() > 10
    assert not change[:, :21].any() and not change[:, 30:].any()
