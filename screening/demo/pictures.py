"""Stores pictures and has the real engine analyse them, for the fictional visits to share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from django.core.files.base import ContentFile

from analysis import batch, pipeline, reading, result
from analysis.evaluation.folders import Example, read_folder
from analysis.files import find_photographs
from analysis.vasculature.alignment import VesselPattern
from screening.demo.history.pool import BY_GRADE, Look, Picture, Pool
from screening.demo.history.writer import Row
from screening.demo.simulation import simulate
from screening.imaging import originals
from screening.imaging.models import Field, Photograph
from screening.processing import engine, layers, upload
from screening.processing.models import Analysis

_SIMULATED = {Look.HEALTHY: 5, Look.MILD: 2, Look.MODERATE: 2, Look.POOR: 2}  # an eye; others, one
_MOST_FROM_A_FOLDER = 48


class NoPictures(Exception):
    """The folder cannot supply a demo. The message says why."""


class Source(NamedTuple):
    """Where `look` or `eye` is not known, the machine's word is taken for it."""

    name: str
    content: bytes
    look: Look | None = None
    eye: str | None = None


def simulated() -> Pool:
    wanted = [(look, eye) for look in Look for eye in "RL" for _ in range(_SIMULATED.get(look, 1))]
    sources = [
        Source(f"simulated-{seed}.jpg", simulate(look, eye, seed), look, eye)
        for seed, (look, eye) in enumerate(wanted, 1)
    ]
    return Pool(_analysed(sources))


def from_folder(folder: Path) -> Pool:
    """With a `labels.csv`, the fictional graders give the grades that it holds."""
    labelled = (folder / "labels.csv").is_file()
    examples = (
        read_folder(folder)
        if labelled
        else [Example(path, folder.name) for path in find_photographs([folder])]
    )
    sources = list(_readable(_varied(examples)))
    if not sources:
        raise NoPictures(f"{folder} holds no photograph that can be read.")
    pictures = list(_analysed(sources))
    mildest = min(pictures, key=lambda picture: list(Look).index(picture.look))
    for eye in "RL":
        if not any((each.look, each.eye) == (Look.HEALTHY, eye) for each in pictures):
            healthy = next((each for each in pictures if each.look is Look.HEALTHY), mildest)
            pictures.append(replace(healthy, look=Look.HEALTHY, eye=eye))
    return Pool(pictures)


def result_columns(found: result.Analysis, file_name: str) -> Row:
    line = found.line(file_name)
    repeated = {field.name for field in Analysis._meta.fields} & line.keys()
    return {name: line[name] for name in repeated} | {"line": line}


def _varied(examples: list[Example]) -> list[Example]:
    """In a seeded order that takes each grade and eye in turn, with three turns for grade 0."""
    Random(0).shuffle(examples)
    turns: dict[Path, float] = {}
    taken: dict[object, float] = {}
    for example in examples:
        kind = (example.dr_grade, example.eye)
        turns[example.path] = taken[kind] = taken.get(kind, 0) + (3 if example.dr_grade else 1)
    return sorted(examples, key=lambda example: turns[example.path])


def _readable(examples: list[Example]) -> Iterator[Source]:
    left = _MOST_FROM_A_FOLDER
    for example in examples:
        try:
            reading.read(example.path, min_side=64)
        except reading.UnreadableError:
            continue
        look = None if example.dr_grade is None else BY_GRADE[example.dr_grade]
        yield Source(example.path.name, example.path.read_bytes(), look, example.eye)
        if not (left := left - 1):
            return


def _analysed(sources: list[Source]) -> Iterator[Picture]:
    name, model = engine.locate()
    analyse = partial(pipeline.analyse, engine=name, model=model)
    results = batch.run(analyse, [source.content for source in sources], description="Analysing")
    for number, (source, found) in enumerate(zip(sources, results, strict=True), 1):
        checked = upload.check(ContentFile(source.content), source.name)
        file = {
            "file_name": source.name,
            "original": originals.store(checked.sha256, checked.content),
            "sha256": checked.sha256,
            "size": len(source.content),
            "format": str(checked.header.format),
            "width": checked.header.width,
            "height": checked.header.height,
        }
        layer_file, names = layers.store(Photograph(pk=number), found)
        pattern = VesselPattern.of(found)
        columns = result_columns(found, source.name) | {"layer_file": layer_file, "layers": names}
        columns["vessel_pattern"] = pattern.to_bytes() if pattern else None
        eye = source.eye or found.eye or "RL"[number % 2]
        yield Picture(source.look or _look_of(found), eye, Field.MACULA, file, columns)


def _look_of(found: result.Analysis) -> Look:
    if found.verdict == result.Verdict.UNKNOWN:
        return Look.POOR
    return BY_GRADE[found.dr_grade or int(found.verdict == result.Verdict.ABNORMAL)]
