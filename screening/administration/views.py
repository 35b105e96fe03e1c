"""The admin's first page."""

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts.access import SignedInRequest, allow
from screening.accounts.models import Role, User
from screening.administration import guide
from screening.patients.panels import render_panels
from screening.service import health


@allow(Role.ADMIN)
def home(request: SignedInRequest) -> HttpResponse:
    steps = guide.progress()
    staff = User.objects.filter(is_active=True)
    filled = set(staff.values_list("role", flat=True))
    context = {
        "steps": steps,
        "next_step": guide.next_step(steps),
        "notices": render_panels(settings.ADMIN_NOTICES, request, request.user),
        "health": health.parts(),
        "empty_roles": [role.label for role in Role if role not in filled],
        "never_signed_in": staff.filter(last_login=None, api_tokens=None)[:10],
        "mail_configured": settings.MAIL_CONFIGURED,
    }
    return render(request, "administration/home.html", context)


@allow(Role.ADMIN)
@require_POST
def finish_step(request: SignedInRequest, number: int) -> HttpResponse:
    if not 1 <= number <= len(settings.SETUP_STEPS):
        raise Http404
    guide.finish(settings.SETUP_STEPS[number - 1], by=request.user)
    if following := guide.next_step(guide.progress()):
        return redirect(following.url)
    messages.success(request, _("The programme is set up, and ready for its first photographs."))
    return redirect("administration:home")
