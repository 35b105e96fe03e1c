"""Two programmes that differ only in a secret must look the same, on every route, to a grader."""

import io
import itertools
import re
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import URLResolver, get_resolver, reverse

from screening.accounts.access import policy_of
from screening.followup.models import Letter, Referral
from screening.processing.models import Analysis
from screening.review import protocol
from screening.review.protocol import change_protocol
from tests.factories.intake import (
    AnalysisFactory,
    CameraFactory,
    VisitFactory,
    retina_bytes,
    stored_photograph,
)
from tests.factories.review import FIELDS, changed, grade_visit

# Random tokens, and the ids of slots, which a rolled-back PostgreSQL sequence does not repeat.
NOISE = re.compile(r'\b[A-Za-z0-9]{64}\b|(slots/|slot-|data-slot=\\?"|"key": ")\d+')
PARAMETER = re.compile(r"<(?:(\w+):)?\w+>")
WORDS = ["thumbnail", "vessels"]
DISEASED = {"verdict": "abnormal", "dr_grade": 4, "oedema_risk": 2, "quality_score": 0.7}
DETAILS = {
    "reasons": ["new vessels"],
    "lesions": {"microaneurysms": {"count": 9, "spots": [{"x": 1, "y": 2, "radius": 3}]}},
    "new_vessel_regions": [{"x": 5, "y": 6, "radius": 7, "score": 0.9, "on_disc": True}],
}


@pytest.fixture
def visit(db, time_machine):
    time_machine.move_to("2027-03-01 10:00Z", tick=False)
    protocol.version()  # made now, or each rolled-back world would number its own
    visit, camera = VisitFactory(), CameraFactory()
    for eye, field in FIELDS[::2]:
        stored_photograph(visit, eye, field=field, camera=camera)
    return visit


def layer_file():
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr("vessels.png", retina_bytes(format="PNG"))
    return default_storage.save("layers/test.zip", content)


def analyse(visit, *, sampled, details=None, **result):
    for photograph in visit.photographs.all():
        analysis = AnalysisFactory.build(photograph=photograph, **result)
        analysis.line |= details or {}
        if details:
            analysis.layers, analysis.layer_file = ["vessels"], layer_file()
        Analysis.objects.bulk_create([analysis])
    visit.photographs.update(state="done")
    changed(visit, 0.0 if sampled else 0.999)


def routes(user, patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(user, pattern.url_patterns, path)
        elif not (policy := policy_of(pattern.callback)).is_public and policy.permits(user, "GET"):
            yield path


def addresses(user, visit):
    usual = [visit, visit.patient, visit.photographs.first()]
    following = [*Letter.objects.all(), *Referral.objects.all()]
    for route in routes(user):
        if re.search("account|schema|api/docs", route):  # about the user or the API, and slow
            continue
        rows = usual + following if re.search(r"(letter|referral)s/<", route) else usual
        ids = {row.pk for row in rows}
        kinds = PARAMETER.findall(route)
        words = [*WORDS, f"visit-{visit.pk}", f"visit-{visit.pk}-R"]
        for values in itertools.product(*(ids if kind == "int" else words for kind in kinds)):
            yield PARAMETER.sub("{}", route).format(*values)


@pytest.fixture
def differences(visit, ophthalmologist, client_for, api_for):
    """The addresses whose answer depends on which of two things happened."""

    def seen(happen):
        with transaction.atomic():
            happen()
            client, api = client_for(ophthalmologist), api_for(ophthalmologist)
            found = {
                url: (api if url.startswith("/api/") else client).get(url)
                for url in sorted(addresses(ophthalmologist, visit))
            }
            assert all(response.status_code != 401 for response in found.values())
            for mode in ("", "visit", "correct"):
                found[f"workstation {mode}"] = client.post(reverse("review:next"), {mode: visit.pk})
            bodies = {
                url: NOISE.sub("", response.getvalue().decode("latin-1"))
                for url, response in found.items()
                if response.status_code not in (404, 405)
            }
            transaction.set_rollback(True)
        return bodies

    def between(one, other):
        first, second = seen(one), seen(other)
        return sorted({url for url, _body in first.items() ^ second.items()})

    return between


@pytest.mark.parametrize("sampled", [True, False])
def test_no_route_shows_the_machines_result_to_a_blind_grader(visit, differences, sampled):
    found = differences(
        lambda: analyse(visit, sampled=sampled),
        lambda: analyse(visit, sampled=sampled, details=DETAILS, **DISEASED),
    )
    if sampled:
        assert found == []
    else:  # the walk does reach the pages that show results
        photograph = visit.photographs.first()
        pages = {photograph.get_absolute_url(), f"/api/v1/images/{photograph.pk}/", "/review/"}
        assert pages | {"workstation visit"} <= set(found)


def test_no_route_shows_the_first_grade_to_the_second_grader(visit, differences, make_user):
    change_protocol(None, arrangement="double")
    analyse(visit, sampled=False)
    first = make_user("ophthalmologist")
    marks = [{"photograph": visit.photographs.first().pk, "x": 1, "y": 1}]
    found = differences(
        lambda: grade_visit(visit, first, 0, regraded=True),
        lambda: grade_visit(visit, first, 4, note="Florid", marks=marks),
    )
    assert not found, found


def test_the_result_shows_once_the_blind_grade_is_in(visit, ophthalmologist, client_for):
    analyse(visit, sampled=True, details=DETAILS, **DISEASED)
    assert grade_visit(visit, ophthalmologist).machine_hidden
    page = client_for(ophthalmologist).get(reverse("review:case", args=[visit.pk]))
    assert "Machine: Proliferative" in page.text
