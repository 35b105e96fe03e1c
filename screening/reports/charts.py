"""Charts as SVG, the same on a page and in the PDF."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from screening.reports.figures import Figure, percent

_ACCENT, _GRID, _MUTED, _STANDARD = "#0c6a73", "#dde3e6", "#54646d", "#824e00"
_WIDTH, _HEIGHT = 380, 150
_LEFT, _RIGHT, _TOP, _BOTTOM = 36, 376, 8, 128
_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.25)
_MOST_LABELS = 8

Shape = tuple[str, dict[str, object], str]


class Axis(NamedTuple):
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, figures: Iterable[Figure]) -> "Axis":
        """Round numbers that take in every interval and standard."""
        shares = []
        for figure in figures:
            shares += _standards(figure)
            shares += [figure.estimate.low, figure.estimate.high] if figure.estimate else []
        low, high = min(shares, default=0), max(shares, default=1)
        step = next(step for step in _STEPS if high - low <= 4 * step)
        first = min(math.floor(low / step + 1e-9), round(1 / step) - 1)
        return cls(first * step, max(first + 1, math.ceil(high / step - 1e-9)) * step, step)

    @property
    def ticks(self) -> list[float]:
        return [
            self.low + self.step * n for n in range(round((self.high - self.low) / self.step) + 1)
        ]

    def place(self, share: float, start: float, end: float) -> float:
        return start + (end - start) * (share - self.low) / (self.high - self.low)


def trend(series: Sequence[Figure]) -> SafeString:
    """A point and its interval for each period. An open point is a figure that is still open."""
    said = [f"{each.selection.period}: {each.text}" for each in series if each.estimate]
    return format_html(
        '<svg xmlns="http://www.w3.org/2000/svg" class="trend" viewBox="0 0 {} {}" role="img"'
        ' aria-label="{}. {}" font-family="Noto Sans" font-size="10">{}</svg>',
        _WIDTH,
        _HEIGHT,
        series[0].measure.label,
        "; ".join(said) or _("No figures yet"),
        _drawn(_trend_shapes(series)),
    )


def interval(figure: Figure, axis: Axis) -> SafeString:
    """One row of a forest plot. The numbers stand beside it, so screen readers skip it."""

    def across(share: float) -> str:
        return f"{axis.place(share, 4, 96):.2f}%"

    shapes = [_line(across(tick), 0, across(tick), "100%", _GRID) for tick in axis.ticks]
    shapes += [_dashed(across(level), 0, across(level), "100%") for level in _standards(figure)]
    if estimate := figure.estimate:
        shapes.append(_whisker(across(estimate.low), "50%", across(estimate.high), "50%"))
        shapes.append(_point(across(estimate.value), "50%", figure))
    return format_html('<svg class="interval" aria-hidden="true">{}</svg>', _drawn(shapes))


def scale(axis: Axis) -> SafeString:
    """The labels above a forest plot."""
    labels = (
        _text(f"{axis.place(tick, 4, 96):.2f}%", "75%", percent(tick, 0), "middle")
        for tick in axis.ticks
    )
    return format_html('<svg class="scale" aria-hidden="true">{}</svg>', _drawn(labels))


def _trend_shapes(series: Sequence[Figure]) -> Iterator[Shape]:
    axis, gap = Axis.around(series), (_RIGHT - _LEFT) / len(series)

    def up(share: float) -> float:
        return round(axis.place(share, _BOTTOM, _TOP), 1)

    for tick in axis.ticks:
        yield _line(_LEFT, up(tick), _RIGHT, up(tick), _GRID)
        yield _text(_LEFT - 5, up(tick) + 3, percent(tick, 0), "end")
    for level in _standards(series[-1]):
        yield _dashed(_LEFT, up(level), _RIGHT, up(level))
    placed = [(round(_LEFT + gap * (n + 0.5), 1), figure) for n, figure in enumerate(series)]
    every = math.ceil(len(series) / _MOST_LABELS)
    for x, figure in placed[every // 2 :: every]:
        yield _text(x, _HEIGHT - 6, figure.selection.period.short_label, "middle")
    known = [(x, figure, figure.estimate) for x, figure in placed if figure.estimate]
    points = " ".join(f"{x},{up(estimate.value)}" for x, _figure, estimate in known)
    yield "polyline", {"points": points, "fill": "none", "stroke": _ACCENT, "stroke-width": 1.5}, ""
    for x, figure, estimate in known:
        yield _whisker(x, up(estimate.low), x, up(estimate.high))
        yield _point(x, up(estimate.value), figure)


def _standards(figure: Figure) -> list[float]:
    standard = figure.standard
    levels = (standard.least, standard.most, standard.achievable) if standard else ()
    return [level / 100 for level in levels if level is not None]


def _line(x1: object, y1: object, x2: object, y2: object, colour: str, **more: object) -> Shape:
    style = {name.replace("_", "-"): value for name, value in more.items()}
    return "line", {"x1": x1, "y1": y1, "x2": x2, "y2": y2, "stroke": colour, **style}, ""


def _dashed(x1: object, y1: object, x2: object, y2: object) -> Shape:
    return _line(x1, y1, x2, y2, _STANDARD, stroke_dasharray="4 3")


def _whisker(x1: object, y1: object, x2: object, y2: object) -> Shape:
    return _line(x1, y1, x2, y2, _ACCENT, stroke_width=4, stroke_opacity=0.35)


def _point(x: object, y: object, figure: Figure) -> Shape:
    fill = "#fff" if figure.provisional else _ACCENT
    hint = format_html(
        "<title>{}: {} ({})</title>", figure.selection.period, figure.text, figure.basis
    )
    style = {"fill": fill, "stroke": _ACCENT, "stroke-width": 1.5}
    return "circle", {"cx": x, "cy": y, "r": 3, **style}, hint


def _text(x: object, y: object, words: str, anchor: str) -> Shape:
    return "text", {"x": x, "y": y, "text-anchor": anchor, "fill": _MUTED}, words


def _drawn(shapes: Iterable[Shape]) -> SafeString:
    """Attributes are numbers and constants of this module; only the words need escaping."""
    return format_html_join(
        "",
        "<{0} {1}>{2}</{0}>",
        (
            (tag, SafeString(" ".join(f'{name}="{value}"' for name, value in style.items())), words)
            for tag, style, words in shapes
        ),
    )
