"""The components that pages share."""

from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from django import template
from django.conf import settings
from django.core.paginator import Page
from django.forms import BoundField
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

register = template.Library()


@dataclass
class Destination:
    label: str
    url: str
    section: str
    about: str
    is_current: bool = False


@register.simple_tag
def navigation(request: HttpRequest) -> dict[str, list[Destination]]:
    """The user's links by section, home first. The longest that leads here is marked current."""
    role = getattr(request.user, "role", "")
    home = settings.HOMES.get(role)
    links = [
        Destination(str(link.label), reverse(link.url_name), link.section, str(link.about))
        for link in sorted(settings.NAVIGATION, key=lambda link: link.url_name != home)
        if role in link.roles
    ]
    if leading_here := [link for link in links if request.path.startswith(link.url)]:
        max(leading_here, key=lambda link: len(link.url)).is_current = True
    return {name: [link for link in links if link.section == name] for name in ("main", "settings")}


@register.simple_tag
def programme_name() -> str:
    """The default name is translated, and a programme's own is shown as it was written."""
    name = str(settings.PROGRAMME_NAME)
    return _("Diabetic eye screening") if name == "Diabetic eye screening" else name


@register.simple_tag
def is_demo() -> bool:
    return bool((settings.DATA_DIR / "demo.txt").exists())


@register.simple_tag
def mail_configured() -> bool:
    return bool(settings.MAIL_CONFIGURED)


@register.simple_tag
def badge(label: object, tone: str = "neutral") -> str:
    return format_html('<span class="badge {}">{}</span>', tone, label)


@register.inclusion_tag("components/empty_state.html")
def empty_state(title: str, text: str = "", url: str = "", label: str = "") -> dict[str, str]:
    return {"title": title, "text": text, "url": url, "label": label}


@register.inclusion_tag("components/stat.html")
def stat(
    label: str, value: object, url: str = "", note: str = "", tone: str = "", chosen: str = ""
) -> dict[str, Any]:
    """Where figures filter a list, `chosen` is the `url` of the one in force."""
    words = {"label": label, "value": value, "note": note}
    return {**words, "url": url, "tone": tone, "current": url == chosen}


@register.inclusion_tag("components/pagination.html", takes_context=True)
def pagination(context: template.RequestContext, page: Page) -> dict[str, Any]:
    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=2, on_ends=1)
    return {"page": page, "numbers": list(numbers), "query": context.request.GET}


@register.filter
def first_input_id(field: BoundField) -> str:
    """Where an error summary's link lands. A group of choices has no input of its own."""
    return field.id_for_label or f"{field.auto_id}_0"


@register.filter
def has_time(moment: datetime | None) -> bool:
    """A photograph whose file gives only its day is stored as taken at noon."""
    return moment is not None and timezone.localtime(moment).time() != time(12)
