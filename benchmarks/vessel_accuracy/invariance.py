from functools import partial

import click
import cv2
import numpy as np

from analysis import batch, pipeline
from analysis.evaluation.folders import read_folders
from analysis.reading import Photograph, read
from analysis.vasculature.catalogue import FEATURE_NAMES
from analysis.vasculature.features import measure_features
from screening.cli import options

_TURNS = (30, 90)
_CHANGES = ("half size", *(f"turned {degrees}°" for degrees in _TURNS))


@click.command()
@options.folders
@options.engine
@options.jobs
@click.option("--segment", is_flag=True, help="Change the photographs, not their tracings.")
def invariance(folders, engine, jobs, segment):
    """How far each feature moves when a test picture is halved or turned."""
    measure = partial(_changes, engine=engine if segment else None)
    changes = np.array(list(batch.run(measure, read_folders(folders, "test"), jobs=jobs)))
    click.echo(f"Within 5%, of {len(changes)} (largest change)")
    click.echo(f"| Feature | {' | '.join(_CHANGES)} |")
    for name, rows in zip(FEATURE_NAMES, changes.transpose(2, 1, 0), strict=True):
        cells = (f"{(row <= 0.05).sum()} ({np.nanmax(row):.1%})" for row in rows)
        click.echo(f"| {name} | {' | '.join(cells)} |")


def _changes(example, engine):
    pixels = read(example.path).pixels if engine else example.mask("vessels") * np.uint8(255)
    half = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    pictures = pixels, half, *(_turned(pixels, degrees) for degrees in _TURNS)
    values = np.array([_features(picture, engine) for picture in pictures])
    return np.abs(values[1:] / values[0] - 1)


def _turned(pixels, degrees):
    middle, side = np.array(pixels.shape[1::-1]) / 2, max(pixels.shape)
    matrix = cv2.getRotationMatrix2D(middle, degrees, 1)
    matrix[:, 2] += side / 2 - middle
    return cv2.warpAffine(pixels, matrix, (side, side))


def _features(pixels, engine):
    if engine:
        features = pipeline.analyse(Photograph.from_pixels(pixels), engine=engine).features
    else:
        features = measure_features(pixels)
    return [features[name] if features else np.nan for name in FEATURE_NAMES]
