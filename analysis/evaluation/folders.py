"""Labelled folders: `images/`, `labels.csv` and, if there are any, `masks/<kind>/<stem>.png`.

Only the `file` column is required. A blank cell means "not labelled".
"""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from io import StringIO
from math import isfinite
from pathlib import Path
from typing import Literal
from unicodedata import normalize

import charset_normalizer
import numpy as np
from numpy.typing import NDArray

from analysis.reading import UnreadableError, read
from analysis.result import Eye, Point

Parity = Literal["odd", "even"]

_SEPARATORS = ",;\t|"
_BLANKS = {"", "na", "n/a", "nan", "none", "null", "-"}
_ALIASES = {"filename": "file", "file_name": "file", "patient_id": "patient"}
_THOUSANDS = re.compile(r"[1-9][.,]\d{3}")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
_EYES: dict[str, Eye] = {
    **dict.fromkeys(("l", "left", "os", "oi", "le"), "L"),
    **dict.fromkeys(("r", "right", "od", "re"), "R"),
}


class FolderError(ValueError):
    """The folder or its labels cannot be used. The message says where and why."""


@dataclass(frozen=True)
class Example:
    """One labelled photograph. `columns` holds every cell of its row, by lower-case heading."""

    path: Path
    folder: str
    split: str | None = None
    patient: str | None = None
    eye: Eye | None = None
    dr_grade: int | None = None
    dme_grade: int | None = None
    any_dr: bool | None = None
    usable: bool | None = None
    disc: Point | None = None
    fovea: Point | None = None
    columns: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    masks: Mapping[str, Path] = field(default_factory=dict, repr=False, compare=False)

    @property
    def person(self) -> str:
        """Unique across folders. A photograph with no patient stands for a person of its own."""
        return f"{self.folder}/{self.patient or self.path.name}"

    @property
    def camera(self) -> str:
        return self.columns.get("camera") or self.columns.get("source") or self.folder

    @property
    def retinopathy(self) -> bool | None:
        """By the grade, or else by the `any_dr` column."""
        return self.any_dr if self.dr_grade is None else self.dr_grade > 0

    @property
    def referable(self) -> bool | None:
        """ICDR grade 2 or worse, or any risk of macular oedema."""
        if self.dr_grade is None:
            return None
        return self.dr_grade >= 2 or bool(self.dme_grade)

    def mask(self, kind: str) -> NDArray[np.bool_] | None:
        """The (H, W) mask of this kind, or None if there is no such file."""
        if kind not in self.masks:
            return None
        try:
            pixels = read(self.masks[kind]).pixels
        except UnreadableError as error:
            raise FolderError(f"{self.masks[kind]}: {error}") from error
        level = pixels[..., 0] | pixels[..., 1] | pixels[..., 2]
        return np.asarray(level > level.max() // 2)


def read_folder(
    folder: Path, split: str | None = None, parity: Parity | None = None
) -> list[Example]:
    """The folder's examples, in the order of its labels.

    `split` keeps one split, or everything if the folder has none. `parity` keeps people whose
    number is odd or even.
    """
    labels = folder / "labels.csv"
    if not labels.is_file():
        raise FolderError(f"{folder} has no labels.csv")
    kinds = sorted(path for path in (folder / "masks").glob("*") if path.is_dir())
    examples: dict[Path, Example] = {}
    for line, row in _rows(labels):
        try:
            example = _example(folder, row, kinds)
            if examples.setdefault(example.path, example) != example:
                raise ValueError(f"{row['file']} is listed twice, with different labels")
        except ValueError as error:
            raise FolderError(f"{labels}, line {line}: {error}") from error
    if not examples:
        raise FolderError(f"{labels} lists no photographs")
    chosen = list(examples.values())
    if split and any(example.split for example in chosen):
        chosen = [example for example in chosen if example.split == keyword(split)]
    return [example for example in chosen if not parity or _parity(example) == parity]


def read_folders(
    folders: Iterable[Path], split: str | None = None, parity: Parity | None = None
) -> list[Example]:
    """The examples of several folders. A folder named twice counts once; namesakes stay apart."""
    unique = list(dict.fromkeys(folder.resolve() for folder in folders))
    names = [folder.name for folder in unique]
    return [
        replace(example, folder=str(folder)) if names.count(folder.name) > 1 else example
        for folder in unique
        for example in read_folder(folder, split, parity)
    ]


def keyword(cell: str) -> str:
    """A word whatever its letter case, width, spacing or closing full stop."""
    return " ".join(normalize("NFKC", cell).casefold().split()).removesuffix(".")


def _rows(labels: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Line number and cells of each row below the heading, whatever the separator."""
    text = str(charset_normalizer.from_path(labels).best() or "")
    lines = StringIO(text, newline="").readlines()
    try:
        start, separator, names = _heading(lines)
        rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
        for cells in rows:
            cells = [cell.strip() for cell in cells]
            if any(cells[len(names) :]):
                raise ValueError(f"line {start + rows.line_num} has more cells than the heading")
            if any(cells) and list(map(_column_name, cells)) != names:
                yield start + rows.line_num, dict(zip(names, cells, strict=False))
    except (csv.Error, ValueError) as error:
        raise FolderError(f"{labels}: {error}") from error


def _heading(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:50], 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = list(map(_column_name, cells))
            if "file" in names:
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise ValueError(f"two columns are called {twice[0]!r}")
                return number, separator, names
    raise ValueError("no column is called 'file'")


def _column_name(cell: str) -> str:
    name = re.sub(r"[\s-]+", "_", cell.strip().casefold())
    return _ALIASES.get(name, name)


def _example(folder: Path, row: dict[str, str], kinds: list[Path]) -> Example:
    given = {name: cell for name, cell in row.items() if cell.casefold() not in _BLANKS}
    if "file" not in given:
        raise ValueError("the file name is blank")
    path = folder / "images" / given["file"]
    eye = keyword(given.get("eye", ""))
    if eye and eye not in _EYES:
        raise ValueError(f"eye is {given['eye']!r}, not L or R")
    masks = {kind.name: kind / f"{path.stem}.png" for kind in kinds}
    return Example(
        path=path,
        folder=folder.resolve().name,
        split=keyword(given.get("split", "")) or None,
        patient=given.get("patient"),
        eye=_EYES.get(eye),
        dr_grade=_whole(given, "dr_grade", 4),
        dme_grade=_whole(given, "dme_grade", 2),
        any_dr=_flag(given, "any_dr"),
        usable=_flag(given, "overall_quality"),
        disc=_point(given, "disc"),
        fovea=_point(given, "fovea"),
        columns=row,
        masks={kind: file for kind, file in masks.items() if file.is_file()},
    )


def _number(cells: dict[str, str], name: str) -> float | None:
    if name not in cells:
        return None
    if name.endswith(("_x", "_y")) and _THOUSANDS.fullmatch(cells[name]):
        raise ValueError(f"{name} is {cells[name]!r}: write it without a thousands separator")
    try:
        if isfinite(value := float(cells[name].replace(",", "."))):
            return value
    except ValueError:
        pass
    raise ValueError(f"{name} is {cells[name]!r}, not a number")


def _whole(cells: dict[str, str], name: str, highest: int) -> int | None:
    value = _number(cells, name)
    if value is not None and value not in range(highest + 1):
        raise ValueError(f"{name} is {cells[name]!r}, not a whole number from 0 to {highest}")
    return None if value is None else int(value)


def _flag(cells: dict[str, str], name: str) -> bool | None:
    if (word := cells.get(name, "").casefold()) in _FLAGS:
        return _FLAGS[word]
    value = _whole(cells, name, 1)
    return None if value is None else bool(value)


def _point(cells: dict[str, str], name: str) -> Point | None:
    x, y = _number(cells, f"{name}_x"), _number(cells, f"{name}_y")
    return None if x is None or y is None else Point(x, y)


def _parity(example: Example) -> Parity:
    digits = re.findall(r"\d", example.patient or "")
    if not digits:
        raise FolderError(f"{example.folder}: {example.path.name} has no patient number")
    return "odd" if int(digits[-1]) % 2 else "even"
