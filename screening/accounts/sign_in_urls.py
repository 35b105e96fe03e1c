"""The routes taken from django-allauth, under the names it expects. Sign-up is not among them."""

from allauth.account import views as account
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.urls import include, path, re_path, reverse_lazy
from django.views.generic import RedirectView
from django.views.i18n import set_language

from screening.accounts.access import EVERYONE, allow, public
from screening.accounts.views.home import home

staff = allow(*EVERYONE)
set_password = account.PasswordResetFromKeyView.as_view(success_url=reverse_lazy("account_login"))

_passwords = [
    path("change/", staff(account.password_change), name="account_change_password"),
    path("reset/", public(account.password_reset), name="account_reset_password"),
    path("reset/sent/", public(account.password_reset_done), name="account_reset_password_done"),
    # Where allauth sends a user who has no password to change.
    path(
        "none/",
        staff(RedirectView.as_view(pattern_name="accounts:profile")),
        name="account_set_password",
    ),
    re_path(
        r"^set/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        public(set_password),
        name="account_reset_password_from_key",
    ),
]
_second_factor = [
    path("", staff(RedirectView.as_view(pattern_name="accounts:profile")), name="mfa_index"),
    path("code/", public(mfa.authenticate), name="mfa_authenticate"),
    path("confirm/", staff(mfa.reauthenticate), name="mfa_reauthenticate"),
    path("on/", staff(totp.activate_totp), name="mfa_activate_totp"),
    path("off/", staff(totp.deactivate_totp), name="mfa_deactivate_totp"),
    path("recovery/", staff(codes.view_recovery_codes), name="mfa_view_recovery_codes"),
    path("recovery/new/", staff(codes.generate_recovery_codes), name="mfa_generate_recovery_codes"),
]
_accounts = [
    path("login/", public(account.login), name="account_login"),
    # Public, because it also abandons a sign-in that is waiting for its second factor.
    path("logout/", public(account.logout), name="account_logout"),
    path("disabled/", public(account.account_inactive), name="account_inactive"),
    path("confirm/", staff(account.reauthenticate), name="account_reauthenticate"),
    path("language/", public(set_language), name="set_language"),
    path("password/", include(_passwords)),
    path("two-step/", include(_second_factor)),
    path("oidc/<slug:provider_id>/login/", public(oidc.login), name="openid_connect_login"),
    path(
        "oidc/<slug:provider_id>/callback/", public(oidc.callback), name="openid_connect_callback"
    ),
]
urlpatterns = [path("", home, name="home"), path("accounts/", include(_accounts))]
