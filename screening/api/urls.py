from django.urls import URLPattern, include, path
from rest_framework.routers import SimpleRouter

from screening.api import errors, reference
from screening.api.resources import fhir, images, patients, places, referrals, results, visits

router = SimpleRouter(use_regex_path=False)
router.register("patients", patients.Patients, "patient")
router.register("visits", visits.Visits, "visit")
router.register("images", images.Images, "image")
router.register("results", results.Results, "result")
router.register("referrals", referrals.Referrals, "referral")
router.register("sites", places.Sites, "site")
router.register("cameras", places.Cameras, "camera")


def _fhir(route: str, action: str) -> URLPattern:
    return path(f"fhir/{route}", fhir.Fhir.as_view({"get": action}), name=f"fhir-{action}")


_version_1 = [
    *router.urls,
    _fhir("metadata", "capabilities"),
    _fhir("DiagnosticReport", "search"),
    _fhir("DiagnosticReport/<str:key>", "report"),
    _fhir("Observation/<str:key>", "observation"),
    _fhir("Patient/<int:pk>", "patient"),
    path("schema/", reference.Description.as_view(), name="schema"),
    path("<path:rest>", errors.no_such_route, name="no_such_route"),
]

app_name = "api"
urlpatterns = [
    path("api/", reference.page, name="reference"),
    path("api/v1/", include(_version_1)),
]
