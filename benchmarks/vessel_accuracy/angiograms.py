from dataclasses import replace
from pathlib import Path

import click
import cv2
import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from analysis import batch, pipeline
from analysis.evaluation.folders import read_folder, read_folders
from analysis.evaluation.metrics import share
from analysis.evaluation.page import rate
from analysis.field_of_view import find_field_of_view
from analysis.reading import Photograph, read
from analysis.vasculature import modality
from analysis.vasculature.catalogue import FEATURE_NAMES
from analysis.vasculature.step import bright_line_share
from screening.cli import options


@click.command()
@click.argument("dyed", metavar="ANGIOGRAMS", type=click.Path(exists=True, path_type=Path))
@options.folders
@options.jobs
def angiograms(dyed, folders, jobs):
    """Recognise and measure angiograms; leave grey copies of the test photographs alone."""
    positives, negatives = read_folder(dyed), read_folders(folders, "test")
    results = list(batch.run(_angiogram, positives, jobs=jobs))
    copies = np.array(list(batch.run(_grey_copies, negatives, jobs=jobs)))
    shares = np.array([*(found for found, _ in results), *copies.ravel()])
    truth = np.arange(len(shares)) < len(positives)
    people = [example.person for example in positives + [e for e in negatives for _ in range(2)]]
    crossed = np.zeros_like(truth)
    for train, test in StratifiedGroupKFold(10).split(shares, truth, people):
        crossed[test] = shares[test] >= _widest_gap(shares[train], truth[train])
    for name, called in (("Shipped", shares >= modality.BRIGHT_LINE_SHARE), ("10-fold", crossed)):
        click.echo(f"{name}: angiograms recognised {rate(share(called[truth]))}")
        click.echo(f"{name}: grey copies not called so {rate(share(~called[~truth]))}")
    click.echo(f"Lowest angiogram {shares[truth].min():.3f}, highest copy {copies.max():.3f}")
    click.echo(f"Measured: {rate(share([bool(result.features) for _, result in results]))}")
    for name in FEATURE_NAMES:
        values = [result.features[name] for _, result in results if result.features]
        click.echo(f"| {name} | {np.mean(values):.5g} ± {np.std(values, ddof=1):.3g} |")
    labels = np.array([example.columns["label"] for example in positives])
    marked = np.array([bool(result.new_vessel_regions) for _, result in results])
    for label in sorted(set(labels)):
        click.echo(f"With a marked region, {label}: {rate(share(marked[labels == label]))}")


def _widest_gap(shares, truth):
    """The level halfway between the classes, ignoring the most extreme 1% of each."""
    return (np.percentile(shares[truth], 1) + np.percentile(shares[~truth], 99)) / 2


def _share(photograph):
    if not modality.is_monochrome(photograph.pixels):
        return 0
    field = find_field_of_view(photograph.pixels, scale=photograph.scale)
    return bright_line_share(photograph, field)


def _angiogram(example):
    photograph = pipeline.load(example.path)
    return _share(photograph), replace(pipeline.analyse(photograph), maps={})


def _grey_copies(example):
    pixels = read(example.path, min_side=modality.SIDE).pixels
    copies = pixels[..., 1], cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return [_share(Photograph.from_pixels(np.dstack([grey] * 3))) for grey in copies]
