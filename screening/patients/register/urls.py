from django.urls import path

from screening.patients.register.views import duplicates, imports, people

app_name = "register"
urlpatterns = [
    path("patients/import/", imports.upload, name="import"),
    path("patients/import/<int:pk>/", imports.preview, name="preview"),
    path("patients/import/<int:pk>/report/", imports.plan_report, name="report"),
    path("patients/import/<int:pk>/discard/", imports.discard, name="discard"),
    path("patients/export/", imports.export, name="export"),
    path("patients/duplicates/", duplicates.pairs, name="duplicates"),
    path("patients/duplicates/<int:pk>/dismiss/", duplicates.dismiss, name="dismiss"),
    path("patients/merges/<int:pk>/undo/", duplicates.undo, name="undo_merge"),
    path("patients/absences/<int:pk>/stays/", people.stays, name="stays"),
    path("patients/<int:pk>/merge/", duplicates.merge_with, name="merge_with"),
    path("patients/<int:pk>/merge/<int:other>/", duplicates.compare, name="compare"),
    path("patients/<int:pk>/status/", people.status, name="status"),
    path("patients/<int:pk>/due/", people.due, name="due"),
]
