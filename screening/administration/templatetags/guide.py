from typing import Any

from django import template
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from screening.accounts.models import Role
from screening.administration import guide

register = template.Library()


@register.inclusion_tag("administration/step_banner.html")
def setup_banner(request: HttpRequest) -> dict[str, Any]:
    """On the page of an unfinished step, says what it is for and leads on to the next."""
    pages = (reverse(step.url_name) for step in settings.SETUP_STEPS)
    if getattr(request.user, "role", None) != Role.ADMIN or request.path not in pages:
        return {}
    steps = guide.progress()
    here = guide.next_step([step for step in steps if step.url == request.path])
    following = guide.next_step([step for step in steps if step is not here])
    return {"here": here, "following": following, "total": len(steps)}
