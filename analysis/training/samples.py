"""Labelled photographs, cut to their field of view and kept on disk for quick, repeated reading."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis import batch
from analysis.evaluation.folders import Example, FolderError, read_folders
from analysis.field_of_view import FieldOfView, find_field_of_view
from analysis.learned.layout import FAULTS, FINDINGS, GRADES, MAPS, SIDE, square_of
from analysis.reading import UnreadableError, read
from analysis.result import LESION_KINDS

LESIONS = slice(0, len(LESION_KINDS))
GRADE = slice(0, len(GRADES))
_VALIDATION_SHARE = 0.12
_TRACED_SIDE = 960  # traced photographs keep some detail to zoom into

# DeepDRiD's quality scales, as the chance that a grader would refuse the photograph.
_REFUSAL = {
    "overall_quality": {"0": 0.12},
    "clarity": {"1": 1.0, "4": 0.75, "6": 0.15, "8": 0.02},
    "artifact": {"10": 0.8, "8": 0.3, "6": 0.1, "4": 0.02},
    "field_definition": {"1": 1.0, "4": 0.55, "6": 0.05},
}


@dataclass(frozen=True)
class Labels:
    """NaN marks what is not known."""

    findings: NDArray[np.float32]
    """(len(FINDINGS),) probabilities."""
    landmarks: NDArray[np.float32]
    """(len(LANDMARKS), 2) x and y, in units of the square's side."""
    trust: NDArray[np.float32]
    """(len(MAPS),) 1 if a map is traced or certainly empty, 0 if unknown, between if a guess."""


@dataclass(frozen=True)
class Sample:
    example: Example
    picture_file: Path
    maps_file: Path | None
    labels: Labels

    @property
    def held_out(self) -> bool:
        return held_out(self.example)

    @property
    def has_traced_lesions(self) -> bool:
        return any(kind in self.example.masks for kind in LESION_KINDS)

    def picture(self) -> NDArray[np.uint8]:
        return np.asarray(np.load(self.picture_file, mmap_mode="r"))

    def maps(self) -> NDArray[np.uint8]:
        """(len(MAPS), side, side) probabilities times 255."""
        if self.maps_file is None:
            return np.zeros((len(MAPS), *self.picture().shape[:2]), np.uint8)
        return np.asarray(np.load(self.maps_file, mmap_mode="r"))


def held_out(example: Example) -> bool:
    """In the validation part. A person is always on the same side, whatever else is added."""
    return hashlib.sha256(example.person.encode()).digest()[0] < 256 * _VALIDATION_SHARE


def prepare(folders: Sequence[Path], work: Path, *, jobs: int) -> list[Sample]:
    """The `train` split of each folder. Photographs in which no field is found are left out."""
    examples = read_folders(folders, split="train")
    work.mkdir(parents=True, exist_ok=True)
    made = batch.run(partial(_prepare, work), examples, jobs=jobs, description="Preparing")
    return [sample for sample in made if sample is not None]


def _prepare(work: Path, example: Example) -> Sample | None:
    try:
        photograph = read(example.path, min_side=_TRACED_SIDE)
    except UnreadableError as error:
        raise FolderError(f"{example.path}: {error}") from error
    field = find_field_of_view(photograph.pixels, scale=photograph.scale)
    if field is None:
        return None
    side = _TRACED_SIDE if example.masks else SIDE
    side = min(side, max(round(2 * field.radius), SIDE if example.masks else 256))
    name = hashlib.sha256(f"{example.folder}/{example.columns['file']}".encode()).hexdigest()[:20]
    picture_file, maps_file = work / f"{name}.npy", work / f"{name}-maps.npy"
    np.save(picture_file, square_of(photograph, field, side))
    maps = np.zeros((len(MAPS), side, side), np.uint8)
    for index, kind in enumerate(MAPS):
        if (mask := example.mask(kind)) is not None:
            scale = photograph.width / mask.shape[1]
            maps[index] = field.crop(mask.astype(np.uint8) * 255, side, scale=scale)
    if example.masks:
        np.save(maps_file, maps)
    labels = Labels(_findings(example, maps), _landmarks(example, field), _trust(example))
    return Sample(example, picture_file, maps_file if example.masks else None, labels)


def _findings(example: Example, maps: NDArray[Any]) -> NDArray[np.float32]:
    known: dict[str, float] = {"not_retina": 0}
    if example.dr_grade is not None:
        known |= {name: example.dr_grade > index for index, name in enumerate(GRADES)}
    elif maps[1:3].any():  # haemorrhages or hard exudates
        known |= {"grade_1": 1, "grade_2": 1}
    elif example.any_dr:
        known["grade_1"] = 1
    elif example.any_dr is False:
        known |= dict.fromkeys(GRADES, 0)
    if example.eye:
        known["right_eye"] = example.eye == "R"
    known["unusable"] = _refusal(example)
    if known["unusable"] < 0.2:
        known |= dict.fromkeys(FAULTS, 0)
    return np.array([known.get(name, np.nan) for name in FINDINGS], np.float32)


def _refusal(example: Example) -> float:
    """A photograph with no word on its quality was good enough for someone to label."""
    if example.usable:
        return 0.0
    if "clarity" in example.columns:
        chances = [_REFUSAL[scale].get(example.columns.get(scale, ""), 0) for scale in _REFUSAL]
        return float(1 - np.prod(np.subtract(1, chances)))
    return 1.0 if example.usable is False else 0.02


def _landmarks(example: Example, field: FieldOfView) -> NDArray[np.float32]:
    points = [
        (np.nan, np.nan) if point is None else field.to_square(point.x, point.y, 1)
        for point in (example.disc, example.fovea)
    ]
    return np.array(points, np.float32) + np.float32(0.5)


def _trust(example: Example) -> NDArray[np.float32]:
    """A folder leaves out the mask of a lesion that an otherwise traced photograph lacks."""
    sure = set(example.masks)
    if example.retinopathy is False:
        sure |= set(LESION_KINDS)
    if sure & set(LESION_KINDS):
        masks = example.path.parent.parent / "masks"
        sure |= {kind for kind in LESION_KINDS if (masks / kind).is_dir()}
    if example.dr_grade == 1:
        sure |= {"hard_exudates", "soft_exudates"}
    if example.dme_grade == 0:
        sure.add("hard_exudates")
    return np.array([kind in sure for kind in MAPS], np.float32)
