"""`sightline study`."""

from functools import partial
from pathlib import Path
from typing import Literal

import click

from analysis import pipeline
from screening.cli import options


@click.command()
@options.folders
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="study",
    show_default=True,
    help="The folder for report.html and features.csv.",
)
@click.option("--label", metavar="COLUMN", help="The classes' column. Default: dr_grade or label.")
@click.option(
    "--diseased",
    metavar="VALUE",
    multiple=True,
    help="A value that means disease; may be repeated. Default: grade 4, or all but the control's.",
)
@click.option("--split", help="Only this split, such as train or test.")
@options.parity
@options.engine
@click.option("--segment", is_flag=True, help="Find vessels even where masks/vessels/ has them.")
@options.jobs
def command(
    folders: tuple[Path, ...],
    out: Path,
    label: str | None,
    diseased: tuple[str, ...],
    split: str | None,
    parity: Literal["odd", "even"] | None,
    engine: str,
    segment: bool,
    jobs: int | None,
) -> None:
    """Test whether the shape of the vessels tells two classes of eye apart.

    Each FOLDER holds labels.csv, with a `file` column, and the pictures in images/. They may be
    colour photographs, angiograms or black-and-white tracings. A tracing in masks/vessels/ is
    used in place of its photograph. A `patient` column keeps each person within one fold.
    """
    from analysis import batch
    from analysis.evaluation.folders import FolderError, read_folders
    from analysis.evaluation.study import report
    from analysis.evaluation.study.cases import StudyError, choose_classes, measure_case
    from analysis.evaluation.study.findings import examine
    from screening.tables.writing import csv_chunks

    try:
        examples = read_folders(folders, split, parity)
        classes = choose_classes(examples, label, diseased)
        labelled = [example for example in examples if classes.label(example)]
        if unlabelled := len(examples) - len(labelled):
            click.echo(
                f"{unlabelled} pictures have no {classes.column} and are left out.", err=True
            )
        pipeline.check(engine)
        out.mkdir(parents=True, exist_ok=True)
        measure = partial(measure_case, classes=classes, engine=engine, tracings=not segment)
        cases = list(batch.run(measure, labelled, jobs=jobs, description="Measuring"))
        with (out / "features.csv").open("w", encoding="utf-8", newline="") as file:
            file.writelines(csv_chunks(report.COLUMNS, report.feature_rows(cases)))
        click.echo(f"Features: {out / 'features.csv'}")
        (out / "report.html").unlink(missing_ok=True)  # an earlier one would not match the table
        findings = examine(cases)
        title = f"Vessel study: {', '.join(dict.fromkeys(case.example.folder for case in cases))}"
        (out / "report.html").write_text(report.render(title, cases, classes, findings), "utf-8")
    except (FolderError, StudyError, pipeline.EngineError, batch.BatchError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Report: {out / 'report.html'}")
    click.echo("\n".join(report.summary(cases, classes, findings)))
