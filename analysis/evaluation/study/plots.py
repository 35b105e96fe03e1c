"""The study's scatter plots and ROC curves."""

from itertools import combinations

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from analysis.evaluation.discriminant import fit_binormal
from analysis.evaluation.study.findings import Findings
from analysis.vasculature.catalogue import FEATURE_NAMES, FEATURES

_CLASSES = ((False, "Control", "#1f6fb2", "o"), (True, "Diseased", "#c2410c", "^"))


def each_feature(findings: Findings) -> Figure:
    """Every case's value of every feature, by class."""
    figure = Figure((10.4, 5), layout="constrained")
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(findings.values))
    panels = figure.subplots(2, 4).flat
    for axes, feature, column in zip(panels, FEATURES, findings.values.T, strict=True):
        for diseased, _, colour, marker in _CLASSES:
            rows = findings.diseased == diseased
            axes.scatter(
                diseased + jitter[rows], column[rows], 12, colour, marker=marker, alpha=0.5
            )
        axes.set_xticks([0, 1], [name for _, name, _, _ in _CLASSES])
        axes.set_title(feature.label, fontsize=10)
    return figure


def best_pairs(findings: Findings) -> Figure:
    """The first three features selected, or else the strongest, plotted against each other."""
    strongest = sorted(FEATURE_NAMES, key=lambda name: -findings.spreads[name].signal_to_noise)
    columns = [
        FEATURE_NAMES.index(name) for name in dict.fromkeys([*findings.selected, *strongest])
    ]
    figure = Figure((10.4, 3.5), layout="constrained")
    for axes, (x, y) in zip(figure.subplots(1, 3), combinations(columns[:3], 2), strict=True):
        for diseased, name, colour, marker in _CLASSES:
            rows = findings.values[findings.diseased == diseased]
            axes.scatter(rows[:, x], rows[:, y], 12, colour, marker=marker, alpha=0.5, label=name)
        axes.set(xlabel=FEATURES[x].label, ylabel=FEATURES[y].label)
        axes.locator_params(nbins=4)
    figure.axes[0].legend()
    return figure


def roc_curves(findings: Findings) -> Figure:
    """The paper's way of scoring against the honest way, each with its binormal fit."""
    figure = Figure((6, 5.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="#aab4be", linewidth=1)
    false_alarms = np.linspace(0, 1, 400)
    for trial, colour, width in (
        (findings.optimistic, "#c2410c", 1),
        (findings.honest, "#1f6fb2", 2),
    ):
        curve = roc_curve(trial.diseased, trial.scores)[:2]
        axes.plot(*curve, color=colour, linewidth=width, label=trial.name)
        if fitted := fit_binormal(trial.diseased, trial.scores):
            axes.plot(false_alarms, fitted.sensitivity(false_alarms), ":", color=colour)
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", aspect="equal")
    axes.legend(loc="lower right", fontsize=9)
    return figure
