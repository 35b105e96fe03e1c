"""An evaluation as text for the terminal, and as files: a page, figures and each result."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from analysis.evaluation import page
from analysis.evaluation.accuracy import stress
from analysis.evaluation.accuracy.figures import MEASURES, RANKINGS
from analysis.evaluation.accuracy.groups import Group
from analysis.evaluation.accuracy.mistakes import Mistake
from analysis.evaluation.accuracy.run import Evaluation

_METHOD = (
    "Brackets hold 95% confidence intervals, which treat photographs as independent. Unknown "
    "counts as wrong for both sensitivity and specificity, and a missing score takes the worst "
    "rank. Referable means ICDR grade 2 or worse, or any risk of macular oedema."
)
_LINES = (("#0072b2", "-"), ("#d55e00", "--"), ("#009e73", ":"))


def summary(evaluation: Evaluation) -> Iterator[str]:
    sections = [(f"{g.name}: {len(g.cases)}", _figure_rows(g)) for g in evaluation.groups]
    for title, rows in [*sections, ("stress", _stress_rows(evaluation))]:
        if rows:
            yield title
            yield from (f"  {label:46}{value}" for label, value in rows)


def write(evaluation: Evaluation, folder: Path) -> None:
    """`report.html`, `figures.json` and `results.jsonl`."""
    title = f"The {evaluation.engine.name} engine, version {evaluation.model_version or 'unused'}"
    (folder / "report.html").write_text(page.document(title, _parts(evaluation)), "utf-8")
    (folder / "figures.json").write_text(json.dumps(evaluation.as_json(), indent=1), "utf-8")
    with (folder / "results.jsonl").open("w", encoding="utf-8") as file:
        for case in evaluation.cases:
            path = str(case.example.path)
            line = (
                case.analysis.line(path) if case.analysis else {"file": path, "error": case.error}
            )
            print(json.dumps({**line, "labels": case.example.columns}), file=file)


def _figure_rows(group: Group) -> list[tuple[str, str]]:
    rows = []
    for name, value in group.figures.items():
        measure = MEASURES[name]
        counted = f"{value.count} of {value.total}" if value.count else f"n = {value.total}"
        text = page.rate(value) if measure.is_rate else f"{page.area(value)}, {counted}"
        rows.append((measure.label, text))
    return rows


def _stress_rows(evaluation: Evaluation) -> list[tuple[str, str]]:
    figures = stress.stress_figures(evaluation.trials)
    return [(stress.LABELS[name], page.rate(value)) for name, value in figures.items()]


def _parts(evaluation: Evaluation) -> Iterator[str]:
    yield page.paragraph(_METHOD)
    if evaluation.unreadable:
        yield page.heading("Files that could not be read, counted as unknown")
        yield page.table(("File", "Cause"), evaluation.unreadable.items())
    for group in evaluation.groups:
        yield page.heading(f"{group.name}: {len(group.cases)}")
        yield page.table(("Measure", "Figure"), _figure_rows(group))
        if group.is_whole:
            yield from _details(group)
    if evaluation.trials:
        yield page.heading("Altered, spoiled and non-retinal pictures")
        yield page.table(("Measure", "Figure"), _stress_rows(evaluation))
    if failures := [trial for trial in evaluation.trials if trial.failed]:
        rows = [(t.picture, stress.LABELS[t.figure], t.before or "–", t.verdict) for t in failures]
        yield page.table(("Failure", "Measure", "Before", "Verdict"), rows)
    for heading, mistakes in groupby(evaluation.mistakes, lambda mistake: mistake.heading):
        yield page.heading(f"Worst errors: {heading.lower()}")
        yield page.contact_sheet((mistake.overlay, _caption(mistake)) for mistake in mistakes)


def _details(group: Group) -> Iterator[str]:
    kinds = ", ".join(f"{count} {kind}" for kind, count in group.modalities().items())
    yield page.paragraph(f"Pictures as the engine saw them: {kinds}.")
    for answer, table in (("verdict", group.verdicts()), ("grade given", group.grades())):
        header = (f"Label, by {answer}", *next(iter(table.values())))
        yield page.table(header, [(label, *row.values()) for label, row in table.items()])
    if plot := _roc_plot(group):
        yield page.picture(plot, f"ROC curves for {group.name}; the table gives their areas")


def _roc_plot(group: Group) -> Figure | None:
    figure = Figure((4.8, 4.6), layout="constrained")
    axes = figure.add_subplot(xlabel="1 − specificity", ylabel="Sensitivity", aspect=1)
    for (name, ranking), (colour, dashes) in zip(RANKINGS.items(), _LINES, strict=True):
        if area := ranking.auc(group.cases):
            false, true, _ = roc_curve(*ranking.pairs(group.cases))
            axes.plot(false, true, dashes, color=colour, label=f"{name}, {area.value:.3f}")
    if not axes.lines:
        return None
    if {"sensitivity", "specificity"} <= group.figures.keys():
        point = 1 - group.figures["specificity"].value, group.figures["sensitivity"].value
        axes.plot(*point, "ko", label="The verdict")
    axes.plot([0, 1], [0, 1], color="#bbb", linewidth=0.8)
    axes.legend(loc="lower right", frameon=False)
    return figure


def _caption(mistake: Mistake) -> str:
    example, reasons = mistake.case.example, "; ".join(mistake.case.answer("reasons"))
    label = "" if example.dr_grade is None else f", labelled grade {example.dr_grade}"
    return f"{example.folder}/{example.path.name}{label}: {reasons}"
