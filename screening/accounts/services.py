"""Changes to users and sites, each with its audit entry."""

from collections.abc import Iterable
from typing import Any

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from screening.accounts import tokens
from screening.accounts.models import Role, Site, User
from screening.audit.log import record


@transaction.atomic
def create_user(
    username: str,
    role: str,
    password: str | None = None,
    *,
    full_name: str = "",
    email: str = "",
    sites: Iterable[Site] | None = None,
    all_sites: bool = False,
    by: User | None = None,
) -> User:
    """Without a password, the user can sign in only after following a `password_link`."""
    user = User(
        username=username.strip().lower(),
        role=role,
        full_name=full_name,
        email=email.lower(),
        all_sites=all_sites,
    )
    user.set_password(password)
    user.full_clean()
    user.save()
    user.sites.set([Site.objects.default()] if sites is None else sites)
    record(by, "user.created", target=user, **_access(user))
    return user


@transaction.atomic
def update_user(user: User, sites: Iterable[Site], changed: list[str], by: User) -> None:
    """Store the edits made to `user`, and their sites."""
    user.save(update_fields=["full_name", "email", "role", "all_sites"])
    user.sites.set(sites)
    _require_an_admin()
    if "email" in changed:
        # The old address must no longer reset the password or sign in through a provider.
        EmailAddress.objects.filter(user=user).delete()
        SocialAccount.objects.filter(user=user).delete()
    record(by, "user.changed", target=user, fields=changed, **_access(user))


@transaction.atomic
def disable_user(user: User, by: User | None) -> None:
    """End the user's sessions and tokens. Enabling the user again brings none of them back."""
    user.is_active = False
    user.session_epoch += 1
    user.save(update_fields=["is_active", "session_epoch"])
    _require_an_admin()
    for token in user.api_tokens.filter(revoked_at=None):
        tokens.revoke(token, by)
    record(by, "user.disabled", target=user)


@transaction.atomic
def enable_user(user: User, by: User | None) -> None:
    user.is_active = True
    user.save(update_fields=["is_active"])
    record(by, "user.enabled", target=user)


@transaction.atomic
def sign_out_everywhere(user: User, by: User | None) -> None:
    user.session_epoch += 1
    user.save(update_fields=["session_epoch"])
    record(by, "user.sessions_ended", target=user)


@transaction.atomic
def remove_second_factor(user: User, by: User | None) -> None:
    Authenticator.objects.filter(user=user).delete()
    record(by, "user.second_factor_removed", target=user)


@transaction.atomic
def password_link(user: User, by: User | None) -> str:
    """The path of a page that sets the user's password. It works once, for a day."""
    record(by, "user.password_link_issued", target=user)
    parts = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return reverse("account_reset_password_from_key", kwargs=parts)


@transaction.atomic
def save_site(site: Site, by: User) -> None:
    action = "site.changed" if site.pk else "site.created"
    site.save()
    record(by, action, target=site)


def has_admin() -> bool:
    return User.objects.filter(role=Role.ADMIN, is_active=True).exists()


def _require_an_admin() -> None:
    if not has_admin():
        raise ValidationError(_("The programme needs an admin. Make someone else an admin first."))


def _access(user: User) -> dict[str, Any]:
    sites = "all" if user.sees_every_site else list(user.sites.values_list("code", flat=True))
    return {"role": user.role, "sites": sites}
