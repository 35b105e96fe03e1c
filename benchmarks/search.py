"""Finding a person, and the pages of a person, a visit and a photograph."""

from urllib.parse import urlencode

from benchmarks.harness import Bench

TARGET = 0.1


def run(bench: Bench) -> None:
    bench.programme()
    from screening.imaging.models import Photograph

    photograph = Photograph.objects.filter(state="done", visit__isnull=False).latest("pk")
    assert photograph.visit
    person = photograph.visit.patient
    searches = {
        "an ID": person.identifier,
        "the start of an ID": person.identifier[:-4],
        "one letter": person.family_name[0],
        "a family name": person.family_name,
        "both names": person.full_name,
        "a given name": person.given_name,
        "a date of birth": f"{person.date_of_birth:%d/%m/%Y}",
    }
    client = bench.client("photographer")
    bench.page("Patients, first page", client, "/patients/", target=TARGET)
    for name, text in searches.items():
        bench.page(
            f"Search for {name}", client, f"/patients/?{urlencode({'q': text})}", target=TARGET
        )
    bench.page("Search for a name that nobody has", client, "/patients/?q=xqzzy")
    letter = urlencode({"q": searches["one letter"]})
    one_site = bench.client("site-coordinator")
    bench.page(
        "Search for one letter, at one site", one_site, f"/patients/?{letter}", target=TARGET
    )

    client = bench.client("coordinator")
    bench.page("A person's page", client, person.get_absolute_url())
    bench.page("A visit's page", client, photograph.visit.get_absolute_url())
    bench.page("A photograph's result", client, photograph.get_absolute_url())
    bench.page("Held photographs", client, "/held/")
    bench.page("Cameras", client, "/cameras/")
