"""How a figure of the comparison is written, on the page and in the terminal."""

from django import template
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from analysis.evaluation.metrics import Estimate

register = template.Library()


@register.filter
def estimate(figure: Estimate | None, is_share: bool) -> str:
    if figure is None:
        return _("too few cases")
    scale, places, unit = (100, 1, "%") if is_share else (1, 3, "")
    value, low, high = (
        number_format(round(scale * each, places), places)
        for each in (figure.value, figure.low, figure.high)
    )
    cases = f"{figure.count}/{figure.total}" if is_share else f"n = {figure.total}"
    return f"{value}{unit} ({low}–{high}), {cases}"
