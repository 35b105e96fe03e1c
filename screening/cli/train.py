"""`sightline train`."""

from importlib.util import find_spec
from pathlib import Path

import click

from screening.cli import options


@click.command()
@options.folders
@click.option(
    "--out",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="model.zip",
    show_default=True,
    help="The model file to write.",
)
@click.option(
    "--work",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    default="training",
    show_default=True,
    help="A folder for prepared photographs and checkpoints: 2 MB a photograph, 9 MB if traced.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option(
    "--effort",
    type=click.FloatRange(min=0, min_open=True),
    default=1.0,
    show_default=True,
    help="Multiplies the training steps, which take about four hours on one core.",
)
@options.jobs
def command(
    folders: tuple[Path, ...],
    out: Path,
    work: Path,
    seed: int,
    effort: float,
    jobs: int | None,
) -> None:
    """Fit every weight of the learned engine on the `train` split of labelled folders.

    Between them the folders need grades, disc and fovea centres, and masks of vessels, the disc
    and the four lesions. A GPU is used if there is one. If it is interrupted, run it again.
    """
    if missing := [name for name in ("torch", "timm", "onnx", "onnxscript") if not find_spec(name)]:
        raise click.ClickException(
            f"Training needs {', '.join(missing)}. In the checkout, run: pip install '.[train]'"
        )
    from analysis.batch import BatchError, cores
    from analysis.evaluation.folders import FolderError
    from analysis.training.recipe import train

    try:
        jobs = jobs or cores()
        out.parent.mkdir(parents=True, exist_ok=True)
        model = train(folders, work, effort=effort, seed=seed, jobs=jobs)
        model.save(out)
    except (FolderError, BatchError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Wrote model {model.version}. Score it with: sightline evaluate --model {out}")
