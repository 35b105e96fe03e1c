"""`sightline train-classical`."""

from pathlib import Path

import click

from analysis import pipeline
from screening.cli import options


@click.command()
@options.folders
@click.option(
    "--out",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="classical.npz",
    show_default=True,
    help="The weights file to write.",
)
@options.jobs
def command(folders: tuple[Path, ...], out: Path, jobs: int | None) -> None:
    """Fit every weight of the classical engine on the `train` split of labelled folders.

    Between them the folders need vessel masks, masks of the four lesions, disc centres and grades.
    """
    pipeline.use_one_thread()
    from analysis.batch import BatchError
    from analysis.evaluation.folders import FolderError, read_folders
    from analysis.training.classical.fitting import TrainingError
    from analysis.training.classical.run import train

    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        weights, scoring = train(read_folders(folders, split="train"), jobs)
        weights.save(out)
    except (FolderError, TrainingError, BatchError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(
        f"Cross-validated: sensitivity {scoring.sensitivity:.1%}, "
        f"specificity {scoring.specificity:.1%}."
    )
    click.echo(f"Use it with: --engine classical --model {out}")
