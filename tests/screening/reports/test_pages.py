"""The statistics pages, their exports, and who may see what."""

import csv
import html
import io
import re
import subprocess
from datetime import timedelta

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from screening.audit.models import Entry
from screening.reports import counting, standards
from tests.factories.intake import CameraFactory, PatientFactory, VisitFactory
from tests.factories.review import FIELDS, analysed_visit, grade_visit

REPORTS = ["programme", "compare", "equity", "machine", "drift", "graders", "photographers"]
AWKWARD = '=1+1 #panic("x") <b>&'


@pytest.fixture
def screen(ophthalmologist, uploader):
    def screened(icdr=2, camera=None, **person):
        visit = VisitFactory(patient=PatientFactory(**person), photographer=uploader)
        analysed_visit(visit=visit, verdict="abnormal", fields=FIELDS[::2], camera=camera)
        grade_visit(visit, ophthalmologist, icdr)
        counting.count_everyone()

    return screened


def body(response):
    return b"".join(response.streaming_content)


def rows(response):
    return list(csv.DictReader(io.StringIO(body(response).decode("utf-8-sig"))))


def test_an_empty_programme_has_every_report(coordinator, client_for):
    client = client_for(coordinator)
    for name in [*REPORTS, "test_sets", "quarterly"]:
        assert client.get(reverse(f"reports:{name}")).status_code == 200
    assert "Nothing to count" in client.get(reverse("reports:machine")).text


def test_every_figure_opens_its_people(screen, coordinator, client_for):
    screen(given_name="Ada", clinic=AWKWARD, sex="F", camera=CameraFactory())
    screen(0, given_name="Ben")
    client, links = client_for(coordinator), set()
    for url in [*(reverse(f"reports:{name}") for name in REPORTS), reverse("followup:home")]:
        page = client.get(url, {"period": timezone.localdate().year}).text
        assert "<b>" not in page
        links |= set(re.findall(r'href="(/statistics/people/[^"]+)"', page))
    assert len(links) > 50
    for link in links:
        response = client.get(html.unescape(link))
        assert len(response.context["listing"]["rows"]) == response.context["figure"].total, link


def test_queries_do_not_grow_with_people_clinics_or_cameras(screen, coordinator, client_for):
    client = client_for(coordinator)
    urls = [*(reverse(f"reports:{name}") for name in REPORTS), reverse("audit:log")]
    urls.append(reverse("reports:people", args=["ppv"]))

    def queries():
        for _ in range(2):
            screen(clinic=f"Clinic {PatientFactory.build().identifier}", camera=CameraFactory())
        counts = []
        for url in urls:
            client.get(url)
            with CaptureQueriesContext(connection) as captured:
                client.get(url)
            # Reads only: the session is written again whenever enough time has passed.
            counts.append(sum(query["sql"].startswith("SELECT") for query in captured))
        return counts

    assert queries() == queries()


def test_exports_keep_text_as_text(screen, coordinator, client_for):
    screen(identifier="007", family_name="=cmd()", clinic=AWKWARD)
    client, listing = client_for(coordinator), reverse("reports:people", args=["ppv"])
    [person] = rows(client.get(listing, {"format": "csv"}))
    assert (person["Patient ID"], person["Family name"]) == ("007", "'=cmd()")
    assert (person["Final grade"], person["Called rightly"]) == ("ICDR 2, moderate", "Yes")
    sheet = openpyxl.load_workbook(io.BytesIO(body(client.get(listing, {"format": "xlsx"})))).active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [
        ("007", "s"),
        ("=cmd()", "s"),
    ]
    assert Entry.objects.filter(action="statistics.people_exported").count() == 2

    clinic = rows(client.get(reverse("reports:compare"), {"format": "csv"}))[-1]
    assert (clinic["Group"], clinic["Value"], clinic["Out of"]) == (f"'{AWKWARD}", "1.0", "1")
    assert clinic["Lower limit (95%)"] == "0.025"
    assert clinic["Definition"].startswith("Of the eligible people")


def test_the_quarterly_report_holds_the_figures_as_text(screen, coordinator, client_for):
    screen(clinic=AWKWARD, sex="F")
    pdf = client_for(coordinator).get(reverse("reports:quarterly")).content
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True).stdout.decode()
    for words in ("Quarterly report", "Coverage", "1 of 1", "Female", AWKWARD, "Definitions"):
        assert words in " ".join(text.split())


def test_another_site_sees_none_of_it(screen, site, outsider, client_for):
    screen(given_name="Ada")
    client, listing = client_for(outsider), reverse("reports:people", args=["ppv"])
    assert {row["Out of"] for row in rows(client.get("/statistics/", {"format": "csv"}))} == {"0"}
    assert rows(client.get(listing, {"format": "csv"})) == []
    assert rows(client.get(listing, {"format": "csv", "is_site": site.pk})) == []
    assert client.get(listing, {"site": site.pk}).status_code == 400
    assert "Ada" not in client.get(reverse("audit:log"), {"person": "Example"}).text


def test_a_grader_sees_their_own_figures_alone(screen, ophthalmologist, make_user, client_for):
    screen(given_name="Ada")
    colleague, volume = client_for(make_user("ophthalmologist")), "/statistics/people/volume/"
    assert "Ada" in client_for(ophthalmologist).get(volume).text
    assert "Ada" not in colleague.get(volume, {"is_staff": ophthalmologist.pk}).text
    assert rows(colleague.get(reverse("reports:graders"), {"format": "csv"})) == []
    assert colleague.get("/statistics/people/misses/").status_code == 404
    assert colleague.get(reverse("reports:machine")).status_code == 403


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"period": "soon"}, "Choose a period"),
        ({"as_of": "31/31/2026"}, "valid date"),
        ({"as_of": "2001-01-01"}, "first counted on"),
        ({"is_camera": "9" * 30}, "less than or equal"),
    ],
)
def test_a_bad_choice_is_named(query, said, coordinator, client_for):
    response = client_for(coordinator).get(reverse("reports:drift"), query)
    assert (response.status_code, said in response.text) == (400, True)


def test_a_standard_can_be_changed(coordinator, client_for):
    client, url = client_for(coordinator), reverse("reports:standard", args=["timely"])
    assert "at least" in client.post(url, {"least": 90, "achievable": 80, "weeks": 2}).text
    client.post(url, {"least": 80, "weeks": 2})
    assert "within 2 weeks" in client.get("/statistics/").text
    assert standards.in_force()["timely"].least == 80
    assert standards.in_force(timezone.localdate() - timedelta(1))["timely"].least == 70


def test_the_audit_log_is_searched_by_person_and_by_user(
    screen, coordinator, admin, ophthalmologist, client_for
):
    screen(given_name="Ada", identifier="A-1")
    screen(given_name="Ben")

    def found(reader, **query):
        lines = client_for(reader).get(reverse("audit:log"), query).context["lines"]
        return {(a.entry.action, a.patient and a.patient.given_name) for a in lines}

    assert {name for _, name in found(coordinator, person="a-1")} == {"Ada"}
    assert found(coordinator, person="nobody") == set()
    by_grader = found(coordinator, user=ophthalmologist.pk)
    assert {("grade.submitted", "Ada"), ("grade.submitted", "Ben")} <= by_grader
    assert not any(action.startswith("referral") for action, _ in by_grader)
    assert ("user.created", None) in found(admin, kind="access")
    assert all(name for _, name in found(coordinator))
    assert found(admin, until=timezone.localdate() - timedelta(1)) == set()
    exported = rows(client_for(admin).get(reverse("audit:log"), {"person": "A-1", "format": "csv"}))
    assert {row["Patient ID"] for row in exported} == {"A-1"}
