"""Every route. Each view declares who may open it, with `accounts.access`."""

from django.urls import URLPattern, URLResolver, include, path

handler500 = "screening.ui.errors.server_error"

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("screening.accounts.sign_in_urls")),
    path("", include("screening.accounts.urls")),
    path("", include("screening.administration.urls")),
    path("", include("screening.service.urls")),
    path("", include("screening.patients.urls")),
    path("", include("screening.imaging.urls")),
    path("", include("screening.processing.urls")),
    path("", include("screening.review.urls")),
    path("", include("screening.followup.pathway.urls")),
    path("", include("screening.followup.urls")),
    path("", include("screening.patients.register.urls")),
    path("", include("screening.reports.urls")),
    path("", include("screening.integrations.urls")),
    path("", include("screening.operations.urls")),
    path("", include("screening.api.urls")),
]
