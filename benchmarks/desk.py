"""The coordinator's desk: failsafe lists, recall and letters."""

from typing import Any

from benchmarks.harness.bench import Bench


def run(bench: Bench) -> None:
    bench.programme()
    from django.urls import reverse

    from screening.accounts.models import Site
    from screening.followup.failsafe import check, tally
    from screening.followup.failsafe.lists import LISTS
    from screening.followup.models import Clinic, Invitation
    from screening.patients.register.duplicates import find_duplicates

    bench.time("Register check", lambda: list(map(check.check_site, Site.objects.all())), repeats=1)
    bench.time("Search for duplicates", find_duplicates, repeats=1)
    bench.time("The sweeper's count of long lists", tally.count_lists, repeats=1)
    client = bench.client("coordinator")
    person = Invitation.objects.open().latest("pk").patient_id
    pages: dict[str, tuple[Any, ...]] = {
        "Coordinator's home": ("followup:home",),
        "All failsafe lists": ("followup:lists",),
        "Register check, as last made": ("followup:check",),
        "To invite": ("followup:due",),
        "Clinics": ("followup:clinics",),
        "One clinic": ("followup:clinic", Clinic.objects.latest("day").pk),
        "One person's recall": ("followup:person", person),
        "Book an appointment": ("followup:book", person),
        "Letters to print": ("followup:letters",),
        "Email outbox": ("followup:outbox",),
        "Possible duplicates": ("register:duplicates",),
        "Choose a file to import": ("register:import",),
        **{f"List: {key}": ("followup:list", key) for key in LISTS},
        **{f"State: {key}": ("followup:state", key) for key in check.STATES},
    }
    for name, (route, *arguments) in pages.items():
        bench.page(name, client, reverse(route, args=arguments), repeats=3)
    bench.page("Home, at one site", bench.client("site-coordinator"), "/desk/", repeats=3)
    bench.page("Today's list", bench.client("photographer"), "/today/", repeats=3)
