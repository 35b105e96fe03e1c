from django.urls import path

from screening.operations.views import engines, people, status

app_name = "operations"
urlpatterns = [
    path("status/", status.page, name="status"),
    path("metrics", status.metrics, name="metrics"),
    path("models/", engines.models, name="models"),
    path("models/shadow/", engines.shadow, name="shadow"),
    path("models/compare/", engines.comparison, name="compare"),
    path("models/switch/", engines.switch, name="switch"),
    path("patients/<int:pk>/record/", people.export_record, name="export_record"),
    path("patients/<int:pk>/erase/", people.erase, name="erase"),
    path("retention/", people.apply_retention, name="retention"),
]
