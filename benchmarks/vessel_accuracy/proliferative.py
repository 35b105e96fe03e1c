from dataclasses import replace
from functools import partial

import click
import numpy as np

from analysis import batch, pipeline
from analysis.evaluation.folders import read_folders
from analysis.evaluation.metrics import auc, share
from analysis.evaluation.page import area, rate
from analysis.vasculature.catalogue import URGENT_SCORE, reference
from analysis.vasculature.proliferation import ShapeModel
from analysis.vasculature.step import measure_vessels
from screening.cli import options

_SCORES = ("Features alone", "Engine alone", "Both, at full influence", "Shipped score")


@click.command()
@options.folders
@options.engine
@options.parity
@options.jobs
@click.option("--split", default="test", show_default=True)
@click.option("--every", default=1, help="Take only each nth photograph below grade 4.")
def proliferative(folders, engine, parity, jobs, split, every):
    """Grade 4 against the rest: the features, the engine, and both. Unmeasured eyes count."""
    graded = [e for e in read_folders(folders, split, parity) if e.dr_grade is not None]
    examples = [e for index, e in enumerate(graded) if e.dr_grade == 4 or index % every == 0]
    rows = np.array(list(batch.run(partial(_scores, engine=engine), examples, jobs=jobs)))
    grades = np.array([example.dr_grade for example in examples])
    click.echo(f"{(grades == 4).sum()} proliferative of {len(grades)}")
    for name, scores in zip(_SCORES, rows.T, strict=False):
        click.echo(f"| {name} | {area(auc(grades == 4, scores))} |")
    shipped, marked, measured = rows[:, 3], rows[:, 4] > 0, rows[:, 5] > 0
    click.echo(f"Measurable: {rate(share(measured))}")
    click.echo("| Grade | Urgent | With a marked region |")
    for grade in sorted(set(grades)):
        cells = (rate(share(flags[grades == grade])) for flags in (shipped >= URGENT_SCORE, marked))
        click.echo(f"| {grade} | {' | '.join(cells)} |")


def _scores(example, engine):
    graded = pipeline.grade(pipeline.load(example.path, engine=engine), engine=engine)
    analysis = measure_vessels(graded)
    model = replace(ShapeModel(**reference()[engine]["shape"]), influence=1)
    alone, features = graded.proliferative_score or 0, analysis.features
    return (
        model.odds(features) if features else 0,
        alone,
        model.score(alone, features) if features else alone,
        analysis.proliferative_score or 0,
        len(analysis.new_vessel_regions),
        bool(features),
    )
