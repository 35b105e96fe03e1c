"""The admin's pages for users."""

from allauth.account.decorators import reauthentication_required
from allauth.mfa.models import Authenticator
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from screening.accounts import services
from screening.accounts.access import SignedInRequest, allow
from screening.accounts.forms import UserForm
from screening.accounts.models import Role, User

ACTIONS = {
    "disable": (
        services.disable_user,
        gettext_lazy("%(user)s is disabled. Their sessions and API tokens have ended."),
    ),
    "enable": (services.enable_user, gettext_lazy("%(user)s can sign in again.")),
    "sign-out": (services.sign_out_everywhere, gettext_lazy("%(user)s is signed out everywhere.")),
    "remove-second-factor": (
        services.remove_second_factor,
        gettext_lazy("Two-step sign-in is off for %(user)s."),
    ),
}


@allow(Role.ADMIN)
def index(request: SignedInRequest) -> HttpResponse:
    second_factor = Authenticator.objects.filter(user=OuterRef("pk"), type=Authenticator.Type.TOTP)
    users = User.objects.annotate(has_second_factor=Exists(second_factor))
    query = request.GET.get("q", "").replace("\0", "")
    for word in query.split()[:10]:
        users = users.filter(
            Q(username__icontains=word) | Q(full_name__icontains=word) | Q(email__icontains=word)
        )
    ordered = users.order_by("-is_active", "username").prefetch_related("sites")
    page = Paginator(ordered, 50).get_page(request.GET.get("page"))
    return render(request, "accounts/users.html", {"page": page, "query": query})


@allow(Role.ADMIN)
@reauthentication_required(allow_get=True)
def add(request: SignedInRequest) -> HttpResponse:
    form = UserForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        user = services.create_user(**form.cleaned_data, by=request.user)
        messages.success(request, _("Added %(user)s.") % {"user": user})
        return _show_link(request, user, back=reverse("accounts:users"))
    context = {
        "form": form,
        "title": _("Add a user"),
        "intro": _("You will get a link with which they choose their own password."),
        "submit": _("Add the user"),
        "cancel_url": reverse("accounts:users"),
    }
    return render(request, "components/form_page.html", context)


@allow(Role.ADMIN)
@reauthentication_required(allow_get=True)
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(User, pk=pk)
    # The form writes into its instance, and the page must go on showing what is stored.
    edited = User.objects.get(pk=pk)
    form = UserForm(request.POST if request.method == "POST" else None, instance=edited)
    if form.is_valid():
        try:
            services.update_user(
                edited, form.cleaned_data["sites"], form.changed_data, request.user
            )
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, _("Saved %(user)s.") % {"user": edited})
            return redirect("home" if edited == request.user else "accounts:users")
    context = {
        "form": form,
        "member": member,
        "has_second_factor": is_mfa_enabled(member),
        "tokens": member.api_tokens.filter(revoked_at=None),
    }
    return render(request, "accounts/user.html", context)


@allow(Role.ADMIN)
@reauthentication_required
@require_POST
def act(request: SignedInRequest, pk: int, action: str) -> HttpResponse:
    member = get_object_or_404(User, pk=pk)
    if action not in ACTIONS:
        raise Http404
    change, done = ACTIONS[action]
    try:
        change(member, request.user)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, done % {"user": member})
    return redirect("accounts:user", pk)


@allow(Role.ADMIN)
@reauthentication_required
@require_POST
def password_link(request: SignedInRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(User, pk=pk, is_active=True)
    return _show_link(request, member, back=reverse("accounts:user", args=[pk]))


def _show_link(request: SignedInRequest, member: User, back: str) -> HttpResponse:
    context = {
        "title": _("Password link for %(user)s") % {"user": member},
        "intro": _(
            "Give them this link and their username, %(name)s. The link works once, within a day."
        )
        % {"name": member.username},
        "secret": settings.BASE_URL + services.password_link(member, by=request.user),
        "back": back,
    }
    return render(request, "accounts/secret.html", context)
