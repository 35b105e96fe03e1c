"""What the viewer's templates need besides their pictures."""

from typing import Any

from django import template

from screening.processing import viewing

register = template.Library()


@register.simple_tag
def layers_in(pictures: Any) -> list[dict[str, Any]]:
    """Takes one described picture, or a list of them."""
    return viewing.layers_in([pictures] if isinstance(pictures, dict) else pictures)


@register.filter
def key_cap(key: str) -> str:
    return key.replace("Shift+", "⇧")
