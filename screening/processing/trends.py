"""A person's vessel features across their visits, laid out as small charts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from analysis.vasculature import catalogue
from screening.imaging.models import Field
from screening.processing import measures
from screening.processing.models import Analysis

# The plotting area, in the units of the chart's viewBox.
LEFT, RIGHT, TOP, BOTTOM = 76, 288, 12, 118


@dataclass(frozen=True)
class Measured:
    analysis: Analysis
    day: date
    readings: list[measures.Reading]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    day: date
    text: str


@dataclass(frozen=True)
class Chart:
    feature: catalogue.Feature
    lines: dict[str, list[Point]]  # by eye
    band: tuple[float, float] | None  # top and height of the healthy range
    healthy_text: str
    highest: str
    lowest: str


@dataclass(frozen=True)
class Series:
    """Photographs that can be compared: of one field, with vessels found in one way."""

    segmenter: str
    field: str
    rows: list[Measured]

    @property
    def field_label(self) -> str:
        return str(Field(self.field).label) if self.field in Field.values else ""

    @property
    def charts(self) -> list[Chart]:
        return [self._chart(index, feature) for index, feature in enumerate(catalogue.FEATURES)]

    def _chart(self, index: int, feature: catalogue.Feature) -> Chart:
        healthy = self.rows[0].readings[index].healthy
        extent = [*(row.readings[index].value for row in self.rows), *(healthy or ())]
        margin = 0.1 * ((max(extent) - min(extent)) or abs(extent[0]) or 1)
        lowest, highest = min(extent) - margin, max(extent) + margin
        first, span = self.rows[0].day, (self.rows[-1].day - self.rows[0].day).days

        def height(value: float) -> float:
            return round(BOTTOM - (BOTTOM - TOP) * (value - lowest) / (highest - lowest), 1)

        lines = defaultdict(list)
        for row in self.rows:
            share = (row.day - first).days / span if span else 0.5
            reading, x = row.readings[index], round(LEFT + share * (RIGHT - LEFT), 1)
            point = Point(x, height(reading.value), row.day, reading.text)
            lines[row.analysis.photograph.eye].append(point)
        band = healthy and (height(healthy[1]), round(height(healthy[0]) - height(healthy[1]), 1))
        return Chart(
            feature,
            dict(lines),
            band,
            measures.range_text(feature, healthy),
            measures.feature_text(feature, highest),
            measures.feature_text(feature, lowest),
        )


def series_of(analyses: Sequence[Analysis]) -> list[Series]:
    """The longest series first, each in order of date. A poor picture would look like change."""
    groups = defaultdict(list)
    for analysis in analyses:
        photograph, readings = analysis.photograph, measures.readings(analysis)
        clear = not analysis.line.get("quality_problems")
        if clear and photograph.visit and len(readings) == len(catalogue.FEATURES):
            field = photograph.field or analysis.line.get("centring") or ""
            key = catalogue.segmenter(analysis.engine, analysis.modality), field
            groups[key].append(Measured(analysis, photograph.visit.date, readings))
    series = [Series(*key, sorted(rows, key=lambda row: row.day)) for key, rows in groups.items()]
    return sorted(series, key=lambda one: (-len(one.rows), one.field != Field.MACULA))
