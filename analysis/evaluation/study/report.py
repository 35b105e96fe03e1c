"""The study as one HTML page, and its features as a table."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from analysis.evaluation import page
from analysis.evaluation.metrics import auc
from analysis.evaluation.study import plots
from analysis.evaluation.study.cases import Case, Classes
from analysis.evaluation.study.findings import Findings
from analysis.vasculature.catalogue import FEATURE_NAMES, FEATURES

COLUMNS = (
    "folder",
    "file",
    "patient",
    "label",
    "diseased",
    "vessels_from",
    *FEATURE_NAMES,
    "problem",
)

_LABELS = {feature.name: feature.label for feature in FEATURES}
_MOST_LISTED = 50
# The paper's table 1: control, new vessels, SNR. Its circularity is printed 1000 times too large.
_PAPER = {
    "area": ("85000 ± 16000", "100000 ± 23000", "0.76"),
    "perimeter": ("33200 ± 6200", "39000 ± 8900", "0.75"),
    "circularity": ("13000 ± 2400", "15100 ± 3500", "0.73"),
    "wavelet_second_moment": ("not comparable", "not comparable", "1.17"),
    "orientation_entropy": ("5.57 ± 0.01", "5.58 ± 0.02", "0.54"),
    "curvature": ("not comparable", "not comparable", "1.02"),
    "correlation_dimension_median": ("1.63 ± 0.08", "1.62 ± 0.09", "0.05"),
    "correlation_dimension_global": ("1.56 ± 0.04", "1.58 ± 0.06", "0.54"),
}


def feature_rows(cases: Sequence[Case]) -> Iterator[list[object]]:
    """A row of `COLUMNS` for each case. What was not measured is None."""
    for case in cases:
        example, features = case.example, case.features or {}
        yield [
            *(example.folder, example.columns["file"], example.patient),
            *(case.label, int(case.diseased), case.vessels_from),
            *map(features.get, FEATURE_NAMES),
            case.problem,
        ]


def summary(cases: Sequence[Case], classes: Classes, findings: Findings) -> list[str]:
    """The study's outcome in a few sentences, for the top of the page and the terminal."""
    lines = [
        f"{len(findings.values)} of {len(cases)} pictures measured, of {findings.people} people: "
        f"{findings.diseased.sum()} diseased ({classes}), {(~findings.diseased).sum()} control.",
        f"Selected features: {', '.join(findings.selected)}.",
        f"ROC area scored on the training set, as in the paper: "
        f"{page.area(findings.optimistic.area)}.",
        f"ROC area to expect on new people: {page.area(findings.honest.area)}.",
    ]
    if findings.constant:
        lines.append(f"Constant, so left out of the discriminant: {', '.join(findings.constant)}.")
    sources = Counter(case.vessels_from for case in cases if case.features)
    if len(sources) > 1:
        counts = ", ".join(f"{source} {count}" for source, count in sources.items())
        lines.append(f"Vessels were found in several ways ({counts}), which alone shifts features.")
    return lines


def render(title: str, cases: Sequence[Case], classes: Classes, findings: Findings) -> str:
    return page.document(
        title,
        [
            *map(page.paragraph, summary(cases, classes, findings)),
            *_features(findings),
            *_selection(findings),
            *_discriminant(findings),
            *_engine(cases),
            *_unmeasured(cases),
        ],
    )


def _features(findings: Findings) -> Iterator[str]:
    yield page.heading("Each feature")
    yield page.paragraph(
        "Mean ± standard deviation, in pixels of a field 1024 px across. SNR is the distance "
        "between the means over the root mean square of the deviations. The paper is Jelinek, "
        "Leandro, Cesar and Cree (2005), on ten traced angiograms."
    )
    rows = []
    for feature in FEATURES:
        spread, digits = findings.spreads[feature.name], feature.decimals
        cells = [
            f"{m:.{digits}f}\xa0±\xa0{d:.{digits}f}" for m, d in (spread.control, spread.diseased)
        ]
        ratio = "constant" if feature.name in findings.constant else f"{spread.signal_to_noise:.2f}"
        rows.append([feature.label, *cells, ratio, *_PAPER[feature.name]])
    papers = ["Paper: control", "Paper: new vessels", "Paper: SNR"]
    yield page.table(["Feature", "Control", "Diseased", "SNR", *papers], rows)
    yield page.picture(plots.each_feature(findings), "Each feature's values, by class")


def _selection(findings: Findings) -> Iterator[str]:
    yield page.heading("Forward selection")
    yield page.paragraph(
        "Features join one at a time while the binormal ROC area on the training set grows. "
        "A feature that few folds choose owes its place to chance."
    )
    yield page.table(
        ["Feature added", "Binormal area so far", "Folds that chose it"],
        (
            [_LABELS[name], f"{area:.3f}", f"{findings.times_selected[name]} of {findings.folds}"]
            for name, area in findings.selected.items()
        ),
    )
    yield page.picture(plots.best_pairs(findings), "The three best features, plotted in pairs")


def _discriminant(findings: Findings) -> Iterator[str]:
    yield page.heading("Linear discriminant")
    yield page.paragraph(
        "Only the last row tells what to expect on new people. The others let the pictures being "
        "scored, or other pictures of the same people, shape the discriminant or choose its "
        "features. Intervals are 95%, and count pictures as independent."
    )
    yield page.table(
        ["Method", "ROC area", "Binormal area", "Sensitivity", "Specificity"],
        (
            [
                trial.name,
                page.area(trial.area),
                f"{trial.binormal_area:.3f}",
                page.rate(trial.sensitivity),
                page.rate(trial.specificity),
            ]
            for trial in findings.trials
        ),
    )
    yield page.picture(plots.roc_curves(findings), "ROC curves, with binormal fits dotted")


def _engine(cases: Sequence[Case]) -> Iterator[str]:
    scored = [case for case in cases if case.proliferative_score is not None]
    scores = np.array([case.proliferative_score for case in scored])
    if estimate := auc([case.diseased for case in scored], scores):
        yield page.paragraph(
            f"For comparison, the engine's proliferative score has a ROC area of "
            f"{page.area(estimate)} on {len(scored)} of these pictures. That figure is "
            "optimistic if the engine was trained on any of them."
        )


def _unmeasured(cases: Sequence[Case]) -> Iterator[str]:
    if missing := [case for case in cases if not case.features]:
        yield page.heading("Not measured")
        yield page.paragraph(
            f"{len(missing)} pictures, {sum(case.diseased for case in missing)} of them diseased, "
            "are left out of every figure above. The CSV file lists them all."
        )
        rows = ([case.example.path.name, case.problem] for case in missing[:_MOST_LISTED])
        yield page.table(["File", "Why"], rows)
