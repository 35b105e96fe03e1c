"""Every route. Each view declares who may open it, with `accounts.access`."""

from django.urls import URLPattern, URLResolver, include, path

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("screening.accounts.sign_in_urls")),
    path("", include("screening.accounts.urls")),
]
