"""The page on which a programme sets its protocol."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Role, Site, User
from screening.review.forms.protocol import ProtocolForm
from screening.review.models import Arrangement, Protocol
from screening.review.protocol import change_protocol

GRADERS_TO_ARBITRATE = 3


@allow(Role.OPHTHALMOLOGIST, *MANAGERS, write=MANAGERS)
def protocol(request: SignedInRequest) -> HttpResponse:
    """The protocol binds every site, so only someone who answers for them all may change it."""
    user, current = request.user, Protocol.objects.current()
    may_change = user.role in MANAGERS and not Site.objects.exclude(pk__in=user.site_ids).exists()
    if request.method == "POST" and not may_change:
        raise PermissionDenied
    data = request.POST if request.method == "POST" else None
    form = ProtocolForm(data, initial=model_to_dict(current))
    if form.is_valid():
        change_protocol(user, **form.cleaned_data)
        messages.success(request, _("Protocol saved. Results already final are unchanged."))
        return redirect("review:protocol")
    graders = User.objects.filter(role=Role.OPHTHALMOLOGIST, is_active=True).count()
    context = {
        "form": form,
        "current": current,
        "may_change": may_change,
        "too_few": current.arrangement == Arrangement.DOUBLE and graders < GRADERS_TO_ARBITRATE,
    }
    return render(request, "review/protocol.html", context)
