from collections import Counter, defaultdict
from functools import partial

import click

from analysis import batch, pipeline
from analysis.evaluation.folders import read_folders
from analysis.evaluation.metrics import proportion
from analysis.evaluation.page import rate
from analysis.vasculature.alignment import Likeness, VesselPattern, compare_eyes
from screening.cli import options


@click.command()
@options.folders
@options.engine
@options.jobs
@click.option("--split", default="test", show_default=True)
def swaps(folders, engine, jobs, split):
    """Compare each eye's two photographs, and one with another person's of the same side."""
    examples = read_folders(folders, split)
    patterns = batch.run(partial(_pattern, engine=engine), examples, jobs=jobs)
    eyes = defaultdict(list)
    for example, pattern in zip(examples, patterns, strict=True):
        eyes[example.eye, example.person].append(pattern)
    true, swapped = [], []
    for side in "LR":
        pairs = [found[:2] for (eye, _), found in eyes.items() if eye == side and len(found) > 1]
        true += [(first, [second]) for first, second in pairs]
        swapped += [(pair[i % 2], pairs[i - 1]) for i, pair in enumerate(pairs)]
    trials = {
        "True pair": true,
        "Swap, against one photograph": [(new, earlier[:1]) for new, earlier in swapped],
        "Swap, against both photographs": swapped,
    }
    click.echo(f"| | {' | '.join(Likeness)} |")
    for name, cases in trials.items():
        answers = Counter(batch.run(_compare, cases, jobs=jobs))
        cells = (rate(proportion(answers[answer], len(cases))) for answer in Likeness)
        click.echo(f"| {name} | {' | '.join(cells)} |")


def _pattern(example, engine):
    return VesselPattern.of(pipeline.analyse(example.path, engine=engine))


def _compare(case):
    return compare_eyes(*case)
