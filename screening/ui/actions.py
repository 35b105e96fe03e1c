"""For buttons that do one thing and come back to the page they are on."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme


@contextmanager
def reporting(request: HttpRequest, success: str = "") -> Iterator[None]:
    """Tell the user that the block worked, or why it was refused."""
    try:
        yield
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        if success:
            messages.success(request, success)


@contextmanager
def errors_onto(form: BaseForm) -> Iterator[None]:
    """Show a service's refusal on the form, beside the field that it names."""
    try:
        yield
    except ValidationError as error:
        form.add_error(None, error)


def go_back(request: HttpRequest, otherwise: str) -> HttpResponseRedirect:
    """Return to the page that the form names in `next`, if it is one of ours."""
    target = request.POST.get("next", "")
    ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
    return HttpResponseRedirect(target if ours else otherwise)
