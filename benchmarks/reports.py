"""Each report, the people behind its figures, their exports, and the audit log."""

from datetime import timedelta
from urllib.parse import urlencode


def run(bench):
    bench.programme()
    from django.template import RequestContext, Template
    from django.test import RequestFactory
    from django.urls import reverse
    from django.utils import timezone

    from screening.accounts.models import User
    from screening.patients.models import Patient, Visit
    from screening.reports.ledger import Ledger
    from screening.reports.models import Progress, Tally
    from screening.reports.periods import Period, month_of

    coordinator, one_site = bench.client("coordinator"), bench.client("site-coordinator")
    year = Period.year_to(month_of(timezone.localdate()) - 1).key
    person = Visit.objects.latest("date").patient
    grader = User.objects.get(username="ophthalmologist")

    def page(name, route, *args, client=coordinator, options=(), **query):
        url = f"{reverse(route, args=args)}?{urlencode(query)}"
        bench.page(name, client, url, **dict(options))

    request = RequestFactory().get("/")
    request.user = User.objects.get(username="coordinator")
    home = Template("{% load reports %}{% programme_figures %}")
    bench.time("The home page's figures", lambda: home.render(RequestContext(request)), target=0.3)

    page("Programme, a quarter", "reports:programme")
    page("Programme, a year", "reports:programme", period=year)
    page("Programme, one site", "reports:programme", client=one_site, period=year)
    page("Programme, one clinic", "reports:programme", period=year, is_clinic=person.clinic)
    page("Sites and clinics, a year", "reports:compare", period=year)
    page("Equity, a year", "reports:equity", period=year)
    page("The machine, a year", "reports:machine", period=year)
    page("Drift, a year", "reports:drift", period=year)
    page("Graders, a year", "reports:graders", period=year)
    page("Photographers, a year", "reports:photographers", period=year)

    people = "reports:people"
    page("People: not covered", people, "coverage", period=year, part="unmet")
    page("People: one clinic", people, "uptake", period=year, is_clinic=person.clinic)
    page("People: a small group", people, "offer", period=year, is_age="12–24", part="unmet")
    page("People: the machine's misses", people, "misses", period=year)
    page(
        "People: a grader's misses",
        people,
        "grader_sensitivity",
        period=year,
        is_staff=grader.pk,
        part="unmet",
    )
    page("People: never screened", people, "unscreened")

    page("Audit log", "audit:log", client=one_site)
    page("Audit log, by person", "audit:log", person=person.identifier)
    page("Audit log, by user", "audit:log", user=grader.pk)

    once = {"repeats": 1, "target": None}
    page("Quarterly report, PDF", "reports:quarterly", options=once)
    for format in ("csv", "xlsx"):
        name = f"Export of a quarter's people due, {format.upper()}"
        quarter = Period.quarter(month_of(timezone.localdate()) - 3).key
        page(name, people, "coverage", options=once, period=quarter, format=format)

    some = list(Patient.objects.order_by("-pk").values_list("pk", flat=True)[:400])
    bench.time("Counting 400 people again", lambda: Ledger().recount(some))

    yesterday = timezone.localdate() - timedelta(1)
    Progress.objects.update(started_on=yesterday)
    Tally.objects.filter(rollup__in=["due", "offer", "visit", "referral"]).update(since=yesterday)
    page("Programme as it stood yesterday", "reports:programme", period=year, as_of=yesterday)
