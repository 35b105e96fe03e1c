"""The machine's reasons, in the reader's language."""

from collections.abc import Iterable

from django import template
from django.utils.formats import number_format
from django.utils.translation import gettext

from analysis.wording import translated

register = template.Library()


@register.filter
def worded(reasons: Iterable[str]) -> list[str]:
    return [translated(reason, gettext, number_format) for reason in reasons]
