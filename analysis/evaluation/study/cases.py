"""Sort a study's pictures into control and diseased, and measure each one's vessels."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from analysis import pipeline
from analysis.evaluation.folders import Example, FolderError, keyword
from analysis.field_of_view import find_field_of_view
from analysis.reading import Photograph, UnreadableError, read
from analysis.result import Modality
from analysis.vasculature.catalogue import segmenter
from analysis.vasculature.features import measure_features

_CONTROLS = {"0", "control", "false", "healthy", "n", "negative", "no", "normal"}
_MISSING = {"", "-", "n/a", "na", "nan", "null"}
_PROLIFERATIVE = "4"
_TRACING_SHARE = 0.8  # of pixels that are black or white; a photograph's border is at most 0.6
_NOT_MEASURABLE = "not measurable: too few vessels"
_NO_RETINA = "not measurable: neither a colour photograph of the retina nor an angiogram"


class StudyError(ValueError):
    """The study cannot be done. The message says why."""


@dataclass(frozen=True)
class Classes:
    """Which values of which column of labels.csv count as disease."""

    column: str
    diseased: frozenset[str]

    def label(self, example: Example) -> str | None:
        """The example's value in the column, or None if it is not labelled."""
        return _tidy(example.columns.get(self.column, ""))

    def __str__(self) -> str:
        return f"{self.column} = {' or '.join(sorted(self.diseased))}"


@dataclass(frozen=True)
class Case:
    """One picture. `problem` says why it has no `features`."""

    example: Example
    label: str
    diseased: bool
    features: dict[str, float] | None = None
    vessels_from: str = ""
    proliferative_score: float | None = None
    problem: str = ""


def choose_classes(
    examples: Sequence[Example], column: str | None = None, diseased: Collection[str] = ()
) -> Classes:
    """By default, grade 4 against the rest, or else every `label` against the control's."""
    if not examples:
        raise StudyError("No picture is in that split, or has a patient number of that parity.")
    columns = sorted({name for example in examples for name in example.columns if name})
    column = (column or ("dr_grade" if "dr_grade" in columns else "label")).casefold()
    if column not in columns:
        raise StudyError(
            f"labels.csv has no column {column!r}. "
            f"Name the one that holds the classes with --label: {', '.join(columns)}."
        )
    labels = {label for example in examples if (label := _tidy(example.columns.get(column, "")))}
    if len(labels) < 2:
        found = f"every picture has {column} = {min(labels)}" if labels else f"{column} is blank"
        raise StudyError(f"A study needs two classes, but there is only one class: {found}.")
    wanted = {label for value in diseased if (label := _tidy(value))}
    if not wanted and column == "dr_grade":
        wanted = {_PROLIFERATIVE}
    elif not wanted and labels & _CONTROLS:
        wanted = labels - _CONTROLS
        if doubtful := sorted(label for label in wanted if _resembles(label, labels - wanted)):
            raise StudyError(
                f"{column} = {doubtful[0]!r} may be a mistyped control. "
                "Mend it, or name the diseased values with --diseased."
            )
    if not (wanted & labels and labels - wanted):
        asked = str(Classes(column, frozenset(wanted))) if wanted else "no value"
        raise StudyError(
            f"With {asked} as disease there is only one class. "
            f"Name the diseased values with --diseased: {', '.join(sorted(labels)[:20])}."
        )
    return Classes(column, frozenset(wanted))


def _resembles(label: str, controls: set[str]) -> bool:
    words = {word for word in controls if len(word) > 3}
    negated = re.match(r"(ab|un|not?n?[ -]?)(normal|healthy|control)", label)
    holds_one = not words.isdisjoint(re.findall(r"[a-z]+", label))
    return not negated and (holds_one or bool(get_close_matches(label, words, cutoff=0.8)))


def measure_case(example: Example, *, classes: Classes, engine: str, tracings: bool) -> Case:
    """Measure the example's tracing if it has one and `tracings` allows, or else its picture."""
    label = classes.label(example) or ""
    case = Case(example, label, label in classes.diseased)
    try:
        traced = example.mask("vessels") if tracings else None
        if traced is not None:
            return _traced(case, traced, _field_diameter(example, traced, engine))
        photograph = pipeline.load(example.path, engine=engine)
    except (UnreadableError, FolderError) as error:
        return replace(case, problem=str(error))
    if _is_tracing(photograph):
        return _traced(case, read(example.path).pixels[..., 1] >= 128, None)
    analysis = pipeline.analyse(photograph, engine=engine)
    if analysis.features is None:
        other = analysis.modality is Modality.OTHER
        return replace(case, problem=_NO_RETINA if other else _NOT_MEASURABLE)
    return replace(
        case,
        features=dict(analysis.features),
        vessels_from=segmenter(engine, analysis.modality),
        proliferative_score=analysis.proliferative_score,
    )


def _traced(case: Case, mask: NDArray[np.bool_], diameter: float | None) -> Case:
    ink = ~mask if mask.mean() > 0.5 else mask  # a tracing may be black on white
    features = measure_features(ink, diameter=diameter)
    problem = "" if features else _NOT_MEASURABLE
    return replace(case, features=features, vessels_from="tracing", problem=problem)


def _field_diameter(example: Example, mask: NDArray[np.bool_], engine: str) -> float | None:
    """In the mask's pixels, from the photograph that was traced, if it is there."""
    if not example.path.is_file():
        return None
    photograph = pipeline.load(example.path, engine=engine)
    field = find_field_of_view(photograph.pixels, scale=photograph.scale)
    if field is None or _is_tracing(photograph):
        return None
    return float(2 * field.radius * mask.shape[1] / photograph.width)


def _is_tracing(photograph: Photograph) -> bool:
    """Black and white, allowing for the grey edges that a soft pen or a reduced size leaves."""
    sample = photograph.pixels[::4, ::4].reshape(-1, 3)
    black, white = (sample.max(axis=1) < 16).mean(), (sample.min(axis=1) > 239).mean()
    grey = 1 - black - white  # a dark photograph is mostly black too, but has next to no white
    return bool(black + white >= _TRACING_SHARE and grey <= 5 * min(black, white))


def _tidy(cell: str) -> str | None:
    """A label whatever its letter case, and 4 whether it was saved as 4, 4.0 or 4,0."""
    text = re.sub(r"(?<=\d)[.,]0+$", "", keyword(cell))
    return None if text in _MISSING else text
