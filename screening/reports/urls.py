from django.urls import include, path

from screening.reports.views import audit_log, people, performance, programme, test_sets

_statistics = [
    path("", programme.programme, name="programme"),
    path("sites/", programme.compare, name="compare"),
    path("equity/", programme.equity, name="equity"),
    path("report/", programme.quarterly_report, name="quarterly"),
    path("standards/<slug:key>/", programme.standard, name="standard"),
    path("machine/", performance.machine, name="machine"),
    path("drift/", performance.drift, name="drift"),
    path("graders/", performance.graders, name="graders"),
    path("photographers/", performance.photographers, name="photographers"),
    path("people/<slug:key>/", people.people_behind, name="people"),
    path("test-sets/", test_sets.index, name="test_sets"),
    path("test-sets/new/", test_sets.new, name="new_test_set"),
    path("test-sets/<int:pk>/", test_sets.results, name="test_set"),
    path("test-sets/<int:pk>/sit/", test_sets.sit, name="test_sit"),
    path("test-sets/<int:pk>/next/", test_sets.next_case, name="test_next"),
    path("test-cases/<int:pk>/draft/", test_sets.draft, name="test_draft"),
    path("test-cases/<int:pk>/submit/", test_sets.submit, name="test_submit"),
]

urlpatterns = [
    path("statistics/", include((_statistics, "reports"))),
    path("audit/", include(([path("", audit_log.log, name="log")], "audit"))),
]
