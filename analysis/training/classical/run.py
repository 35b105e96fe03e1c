"""Every stage in order. The same folders always give the same weights."""

from collections.abc import Sequence

from analysis.classical.weights import Weights
from analysis.evaluation.folders import Example
from analysis.training.classical.anatomy import train_anatomy
from analysis.training.classical.lesions import survey, train_classifier
from analysis.training.classical.verdict import Scoring, train_scores


def train(examples: Sequence[Example], jobs: int | None = None) -> tuple[Weights, Scoring]:
    """Raises `TrainingError` or `FolderError`."""
    judges = train_anatomy(examples, jobs)
    eyes = survey(examples, judges, jobs)
    scoring = train_scores(eyes)
    weights = Weights(
        vessels=judges.vessels,
        disc=judges.disc,
        side=judges.side,
        red_lesions=train_classifier(eyes, "red"),
        bright_lesions=train_classifier(eyes, "bright"),
        threshold=scoring.threshold,
        retinopathy=scoring.networks["retinopathy"],
        referable=scoring.networks["referable"],
        proliferative=scoring.networks["proliferative"],
    )
    return weights, scoring
