"""The routes taken from django-allauth, under the names it expects. Sign-up is not among them."""

from allauth.account import views as account
from django.urls import path, re_path

from screening.accounts.access import EVERYONE, allow, public
from screening.accounts.views.home import home

staff = allow(*EVERYONE)

urlpatterns = [
    path("", home, name="home"),
    path("accounts/login/", public(account.login), name="account_login"),
    path("accounts/logout/", staff(account.logout), name="account_logout"),
    re_path(
        r"^accounts/password/set/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        public(account.password_reset_from_key),
        name="account_reset_password_from_key",
    ),
]
