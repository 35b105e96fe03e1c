"""The classical engine's accuracy on the test splits, against its papers' figures."""

from analysis.evaluation.accuracy.cases import Engine
from analysis.evaluation.accuracy.figures import MEASURES
from analysis.evaluation.accuracy.run import evaluate
from analysis.evaluation.folders import read_folders
from analysis.training.classical.verdict import PAPER_SENSITIVITY, PAPER_SPECIFICITY
from benchmarks._arrivals import DATA
from benchmarks.harness import Bench

SCALES = (1,)

_VERDICT = {"sensitivity": PAPER_SENSITIVITY, "specificity": PAPER_SPECIFICITY}
_TARGETS = {
    "idrid": {**_VERDICT, "disc": 0.98},
    "deepdrid": _VERDICT,
    "vessels": {"vessel_sensitivity": 0.83, "vessel_specificity": 0.91},
}


def run(bench: Bench) -> None:
    examples = read_folders([DATA / folder for folder in _TARGETS], split="test")
    for group in evaluate(Engine("classical"), examples).groups:
        for name, target in _TARGETS.get(group.name, {}).items():
            found = group.figures[name]
            bench.record(
                f"{group.name}: {MEASURES[name].label}",
                found.value,
                target=target,
                at_least=True,
                note=f"{found.low:.3f}–{found.high:.3f}, n = {found.total}",
            )
