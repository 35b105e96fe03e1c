"""API tokens. A user manages their own, and an admin anyone's."""

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from screening.accounts import tokens
from screening.accounts.access import EVERYONE, SignedInRequest, allow
from screening.accounts.forms import TokenForm
from screening.accounts.models import ApiToken, Role, User


@allow(*EVERYONE)
@reauthentication_required
def issue(request: SignedInRequest, pk: int) -> HttpResponse:
    owner = get_object_or_404(_owners(request.user), pk=pk)
    form = TokenForm(request.POST if request.method == "POST" else None)
    title, back = _("New API token for %(user)s") % {"user": owner}, _page_of(owner, request.user)
    if form.is_valid():
        context = {
            "title": title,
            "intro": _("Copy it now: it is not shown again. It can do whatever its user can."),
            "secret": tokens.issue(owner, form.cleaned_data["name"], by=request.user),
            "back": back,
        }
        return render(request, "accounts/secret.html", context)
    page = {"form": form, "title": title, "submit": _("Make the token"), "cancel_url": back}
    return render(request, "components/form_page.html", page)


@allow(*EVERYONE)
@require_POST
def revoke(request: SignedInRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=pk, user__in=_owners(request.user))
    tokens.revoke(token, by=request.user)
    messages.success(request, _("Revoked the token %(name)s.") % {"name": token.name})
    return redirect(_page_of(token.user, request.user))


def _owners(user: User) -> QuerySet[User]:
    active = User.objects.filter(is_active=True)
    return active if user.role == Role.ADMIN else active.filter(pk=user.pk)


def _page_of(owner: User, viewer: User) -> str:
    if owner == viewer:
        return reverse("accounts:profile")
    return reverse("accounts:user", args=[owner.pk])
